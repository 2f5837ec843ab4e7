// What takes the place of a program's promises once they are withdrawn; see ../promises.h.

// For __ldg.
template <class T> __device__ __forceinline__ T __cureduce_load(const T *address) {
  return *address;
}

// For __builtin_assume_aligned.
template <class... Rest>
__host__ __device__ __forceinline__ void *__cureduce_first(const void *address, Rest...) {
  return (void *)address;
}

// For all `extern __shared__` arrays.
extern __shared__ __align__(16) char __cureduce_dynamic_shared[];
