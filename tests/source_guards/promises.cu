// Each case begins with `//// VERDICT NAME`, and `: TEXT` if its first remark must hold that text.
// The wrong results are CUDA 13.0's miscompile of a sum of differences.

//// mismatch pure-by-macro: disappears without the attribute pure
// cureduce: k<<<1, 1>>>(iota(2), out(1))
#define QUIET __attribute__((noinline, __pure__))
__device__ QUIET int next(int *p) { return ++*p; }
__global__ void k(int *p, int *o) { *o = next(p) + next(p); }

//// mismatch shared-names-at-file-scope: disappears without separate names
// cureduce: k<<<1, 32, 256>>>(iota(32), out(32))
extern __shared__ int keys[], values[];
__global__ void k(const int *in, int *out) {
  keys[threadIdx.x] = in[threadIdx.x];
  values[threadIdx.x] = 7;
  out[threadIdx.x] = keys[threadIdx.x];
}

//// mismatch shared-names-in-macro: cannot be built without separate names
// cureduce: k<<<1, 32, 256>>>(iota(32), out(32))
#define VALUE(i) values[i]
__global__ void k(const int *in, int *out) {
  extern __shared__ int keys[], values[];
  keys[threadIdx.x] = in[threadIdx.x];
  VALUE(threadIdx.x) = 7;
  out[threadIdx.x] = keys[threadIdx.x];
}

//// mismatch restrict-across-barrier-in-function: disappears without __restrict__
// cureduce: k<<<1, 64>>>(iota(66))
__device__ __noinline__ void relax(int *__restrict__ u) {
  int i = threadIdx.x + 1;
  for (int sweep = 0; sweep < 2; sweep++) {
    int next = u[i - 1] + u[i + 1];
    __syncthreads();
    u[i] = next;
    __syncthreads();
  }
}
__global__ void k(int *u) { relax(u); }

//// mismatch restrict-that-is-reassigned: disappears without __restrict__
// cureduce: u = zeros(2); k<<<1, 1>>>(u, u, out(1))
__global__ void k(int *__restrict__ a, int *__restrict__ b, int *o) {
  a = &a[threadIdx.x];
  b = &b[threadIdx.x];
  *a = 1;
  *b = 2;
  *o = *a;
}

//// mismatch load-in-plain-asm: lacks volatile
// cureduce: k<<<1, 1>>>(iota(2), out(1))
__device__ int load(const int *p) {
  int v;
  asm("ld.s32 %0, [%1];" : "=r"(v) : "l"(p));
  return v;
}
__global__ void k(int *p, int *o) { *p = 8; int a = load(p); *p = 9; *o = a; }

//// mismatch asm-writes-input: writes to one of its inputs
// cureduce: k<<<1, 32>>>(random(64), out(32))
__global__ void k(const int *in, unsigned *out) {
  long long a = in[threadIdx.x], b = in[32 + threadIdx.x], s = 0;
  for (int j = 0; j < 4; j++) s += a - b;
  unsigned low = s, sum;
  asm("add.s32 %1, %1, 5;\n\tmov.s32 %0, %1;" : "=r"(sum) : "r"(low));
  out[threadIdx.x] = sum * 33u + (unsigned)(s >> 32);
}

//// mismatch unknown-attribute: the attribute warn_unused
// cureduce: k<<<1, 32>>>(random(64), out(32))
struct __attribute__((warn_unused)) Idle {};
__global__ void k(const int *in, unsigned *out) {
  long long a = in[threadIdx.x], b = in[32 + threadIdx.x], s = 0;
  for (int j = 0; j < 4; j++) s += a - b;
  out[threadIdx.x] = (unsigned)s * 33u + (unsigned)(s >> 32);
}

//// mismatch unknown-pragma: the pragma ivdep
// cureduce: k<<<1, 32>>>(random(64), out(32))
__global__ void k(const int *in, unsigned *out) {
  long long a = in[threadIdx.x], b = in[32 + threadIdx.x], s = 0;
#pragma ivdep
  for (int j = 0; j < 4; j++) s += a - b;
  out[threadIdx.x] = (unsigned)s * 33u + (unsigned)(s >> 32);
}

//// wrong-result with-true-promises
// cureduce: k<<<1, 32>>>(random(64), out(32))
struct View { const int *__restrict__ data; };
[[gnu::const, maybe_unused]] __attribute__((pure, always_inline)) __device__ inline int other(int i) { return i + 32; }
__global__ void __launch_bounds__(32) k(const int *__restrict__ in, unsigned *__restrict__ out) {
  View view = {(const int *)__builtin_assume_aligned(in, 16)};
  int i, bit;
  __builtin_assume(threadIdx.x < 32);
  asm("mov.u32 %0, %%tid.x;" : "=r"(i));
  asm("{ .reg .pred p; setp.eq.s32 p, %1, 0;\n\t@p mov.s32 %0, 1; @!p mov.s32 %0, 0; }"
      : "=r"(bit) : "r"(i));
  long long a = __ldg(view.data + i), b = in[other(i)], s = 0;
#pragma unroll
  for (int j = 0; j < 4; j++) s += a - b;
  out[i] = (unsigned)s * 33u + (unsigned)(s >> 32) + bit;
}

//// wrong-result behind-cub
// cureduce: k<<<1, 32>>>(random(64), out(32))
#include <cub/warp/warp_scan.cuh>
__global__ void k(const int *in, unsigned *out) {
  __shared__ cub::WarpScan<unsigned>::TempStorage storage;
  long long a = in[threadIdx.x], b = in[32 + threadIdx.x], s = 0;
  for (int j = 0; j < 4; j++) s += a - b;
  unsigned value = (unsigned)s * 33u + (unsigned)(s >> 32);
  cub::WarpScan<unsigned>(storage).InclusiveSum(value, out[threadIdx.x]);
}
