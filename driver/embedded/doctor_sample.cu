// The kernels that `cureduce doctor` tries each tool on.

#ifdef TOOLKIT_HEADERS
#include <cuda/std/cstdint>
#include <cuda_fp16.h>
#endif

#if defined __clang__
#define COMPILER "clang++ " __clang_version__
#elif defined __GNUC__
#define COMPILER "g++ " __VERSION__
#else
#define COMPILER "NVRTC"
#endif

// Writes the name of the compiler that built it.
__global__ void name_compiler(char *name, int room) {
  const char *own = COMPILER;
  for (int i = 0; i + 1 < room && own[i]; i++) name[i] = own[i];
}

// Has one fault for each sanitizer.
__global__ void commit_faults(int *numbers, int count) {
  numbers[0] = 1 << (32 * count);
  numbers[count] = 1;
}
