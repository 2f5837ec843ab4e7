// The device side of a trace: records the values of expressions. oracle/trace.c defines
// __cureduce_probes, their number, and __cureduce_thread, the traced thread or all ones for all.

struct __cureduce_sample {
  unsigned long long bits;
  unsigned char was_zero, was_nonzero, seen, varies, kind;
};

__device__ __cureduce_sample __cureduce_samples[__cureduce_probes];

__device__ void __cureduce_record(int probe, unsigned long long bits, bool zero, int kind) {
  __cureduce_sample &sample = __cureduce_samples[probe];
  (zero ? sample.was_zero : sample.was_nonzero) = 1;
  unsigned long long block = (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned long long thread =
      ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (~__cureduce_thread && thread != __cureduce_thread) return;
  if (!sample.seen)
    sample.bits = bits;
  else if (sample.bits != bits)
    sample.varies = 1;
  sample.seen = 1;
  sample.kind = kind;
}

template <class T> __device__ void __cureduce_note(int probe, T value) {
  __cureduce_record(probe, (unsigned long long)value, value == T(), T(-1) < T());
}

__device__ void __cureduce_note(int probe, double value) {
  __cureduce_record(probe, __double_as_longlong(value), value == 0, 2);
}

__device__ void __cureduce_note(int probe, float value) { __cureduce_note(probe, (double)value); }

// It is constexpr, since the expression may have to be.
template <class T> __host__ __device__ constexpr T __cureduce_probe(int probe, T value) {
#ifdef __CUDA_ARCH__
  return __builtin_is_constant_evaluated() ? value : (__cureduce_note(probe, value), value);
#else
  return value;
#endif
}
