// Kernels that a launch comment cannot describe as they are written. Each has a race that changes
// no result. awkward-0.recording and so on are the runs with those arguments.
#include <cstdint>

template <class T> struct Holder {
  T *data;
};
template <class T> struct Derived : Holder<T> {
  int last;
};
struct Handle {
  std::uintptr_t address;
};

__device__ void mirror(int *p, int last) {
  int seen = p[last - threadIdx.x];
  p[threadIdx.x] = 1 + (seen > 5);
}

__global__ void overloaded(float *p) { *p = 1; }
__global__ void overloaded(int *p) { mirror(p, 31); }
__global__ void inherited(Derived<int> d) { mirror(d.data, d.last); }
__global__ void disguised(Handle h) { mirror((int *)h.address, 31); }

int main(int, char **argv) {
  int *p;
  cudaMalloc(&p, 40 * sizeof(int));
  cudaMemset(p, 0, 40 * sizeof(int));
  if (*argv[1] == '0') overloaded<<<1, 32>>>(p);
  if (*argv[1] == '1') inherited<<<1, 32>>>({{p}, 31});
  if (*argv[1] == '2') disguised<<<1, 32>>>({(std::uintptr_t)(p + 8)});
  return cudaDeviceSynchronize();
}
