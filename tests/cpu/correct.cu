// Correct kernels, which assert what they expect. They must run to their end without a finding.

//// agree barriers
// cureduce: k<<<2, dim3(7, 5, 2)>>>()
__global__ void k() {
  int t = (threadIdx.z * 5 + threadIdx.y) * 7 + threadIdx.x;
  __shared__ int cells[70];
  cells[t] = t + blockIdx.x;
  assert(__syncthreads_count(t % 2) == 35);
  assert(cells[69 - t] == 69 - t + blockIdx.x);
  assert(__syncthreads_and(t < 70) && !__syncthreads_and(t));
  assert(__syncthreads_or(t == 69) && !__syncthreads_or(0));
}

//// agree shuffles
// cureduce: k<<<1, 64>>>()
__global__ void k() {
  int t = threadIdx.x, lane = t % 32, base = t - lane;
  assert(__shfl_sync(~0u, t, 35) == base + 3);
  assert(__shfl_sync(~0u, t, -1, 8) == t / 8 * 8 + 7);
  assert(__shfl_up_sync(~0u, t, 3, 16) == (t % 16 < 3 ? t : t - 3));
  assert(__shfl_down_sync(~0u, t * 0.5, 3, 4) == (t % 4 ? t : t + 3) * 0.5);
  assert(__shfl_xor_sync(~0u, (long long)t << 40, 8, 8) == (long long)(t & 8 ? t - 8 : t) << 40);
  unsigned half = lane < 16 ? 0xffff : 0xffff0000;
  assert(__shfl_xor_sync(half, t, 1) == (t ^ 1));
}

//// agree votes
// cureduce: k<<<1, 40>>>()
__global__ void k() {
  int lane = threadIdx.x % 32, all;
  unsigned mask = threadIdx.x < 32 ? ~0u : 0xff;
  assert(__ballot_sync(mask, lane & 1) == (0xaaaaaaaa & mask));
  assert(__any_sync(mask, lane == 7) && !__all_sync(mask, lane) && __uni_sync(mask, 0));
  assert(__match_any_sync(mask, lane / 4) == 15u << lane / 4 * 4);
  assert(__match_all_sync(mask, 2.5f, &all) == mask && all);
  assert(__reduce_add_sync(mask, lane) == (mask == 0xff ? 28 : 496));
  assert(__reduce_min_sync(mask, lane - 3) == -3 && __reduce_max_sync(mask, lane - 3u) == ~0u);
  assert(__reduce_or_sync(mask, 1u << lane) == mask);
}

//// agree active-lanes
// cureduce: k<<<1, 32>>>(zeros(2))
__device__ int claim(int *counter) {
  unsigned mask = __activemask();
  int leader = __ffs(mask) - 1, first;
  if (threadIdx.x == leader) first = atomicAdd(counter, __popc(mask));
  return __shfl_sync(mask, first, leader) + __popc(mask & ((1u << threadIdx.x) - 1));
}
__global__ void k(int *counters) {
  if (threadIdx.x % 4) assert(claim(counters) < 24);
  else assert(claim(counters + 1) < 8);
  __syncthreads();
  assert(counters[0] == 24 && counters[1] == 8);
}

//// agree spin-lock
// cureduce: k<<<1, 64>>>(zeros(1), zeros(1))
__global__ void k(int *turn, volatile int *flag) {
  while (atomicCAS(turn, 63 - threadIdx.x, 64 - threadIdx.x) != 63 - threadIdx.x) {}
  __syncthreads();
  if (threadIdx.x == 63) *flag = 1;
  if (threadIdx.x == 0) while (!*flag) {}
}

//// agree atomics
// cureduce: k<<<1, 1>>>({2147483647}, {5}, {1.5})
__device__ double add(double *address, double value) {
  unsigned long long *bits = (unsigned long long *)address, old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
  } while (assumed != old);
  return __longlong_as_double(old);
}
__global__ void k(int *i, unsigned *u, double *d) {
  assert(atomicAdd(i, 1) == 2147483647 && *i < 0);
  assert(atomicInc(u, 5) == 5 && atomicDec(u, 9) == 0 && *u == 9);
  assert(add(d, 2) == 1.5 && atomicAdd_block(d, 1.0) == 3.5);
}

//// agree shared-declarations
// cureduce: k<double><<<2, 4, 64>>>()
__shared__ int everywhere;
extern __shared__ char twice[];
extern __shared__ char twice[];
template <class T> struct Memory {
  __device__ operator T *() {
    extern __shared__ __align__(16) int raw[];
    return (T *)raw;
  }
};
#define SHARED(name) static volatile __shared__ short name[2][2]
struct Point { float x, y; __device__ Point() {} };
template <class T> __global__ void k() {
  extern __shared__ T cells[];
  __shared__ alignas(16) char bytes[4], *pointer;
  __shared__ Point points[4] __attribute__((aligned(8)));
  SHARED(grid);
  int t = threadIdx.x;
  cells[t] = bytes[t] = points[t].x = grid[t / 2][t % 2] = t;
  if (t == 0) pointer = bytes, everywhere = 3;
  __syncthreads();
  T *same = Memory<T>();
  auto last = [=] { return grid[1][1] + points[3].x; };
  assert(same[3] == everywhere && pointer[2] == 2 && last() == 6 && sizeof points == 32);
  assert(__isShared(cells) && !__isShared(&t));
}

//// agree launch-variables
// cureduce: u = iota(4); __constant__ geo::scale = {2, 3}; __device__ far = u + 2; k<<<1, 1>>>({u + 1, 7})
namespace geo { __constant__ float scale[2] = {9, 9}; }
__device__ int *far;
struct View { const int *data; char tag; };
__global__ void k(View view) {
  assert(geo::scale[1] == 3 && *far == 2 && view.data[-1] == 0 && view.tag == 7);
}

//// agree idle-unset-values
// cureduce: k<<<1, 32>>>(iota(3), out(8), out(2))
struct Padded { char tag; int id; unsigned flag : 1; };
__device__ void set(int &x) { x = -1; }
__global__ void k(const float *in, float *out, Padded *padded) {
  __shared__ float tile[32];
  int t = threadIdx.x, first, minus_one;
  if (t == 0) first = 5;
  assert(__shfl_sync(~0u, first, 0) == 5);
  set(minus_one);
  assert(minus_one == -1);
  float items[4], older, old;
  for (int i = 0; i < 3; i++) items[i] = in[i];
  for (int i = 0; i < 4; i++) items[i] = items[i] * 2 + 1;
  for (int i = 0; i < 3; i++) older = old, old = items[i];
  if (t < 3) tile[t] = older;
  __syncthreads();
  float mine = tile[t];
  if (t < 3) out[t] = mine;
  Padded p;
  p.tag = p.id = p.flag = 1;
  if (t == 0) padded[0] = p;
}

//// agree permitted-aliasing
// cureduce: k<<<1, 1>>>(iota(8), zeros(8))
template <class To, class From> __device__ To first(const From *p) { return *(const To *)p; }
__global__ void k(float *a, int *workspace) {
  assert(((float4 *)a)[1].y == 5 && reinterpret_cast<int2 &>(a[0]).x == 0);
  assert(((unsigned char *)a)[7] == 0x3f && first<float>(a) == 0);
  union { float real; int bits; } both = {1};
  assert(*(unsigned *)&both.bits == 0x3f800000);
  float *carved = (float *)(workspace + 4);
  carved[0] = 1;
  atomicMax((int *)a, __float_as_int(2));
}

//// agree permitted-restrict
// cureduce: u = iota(8); k<<<1, 4>>>(u, u, u + 4)
__device__ int copy(int *__restrict__ to, const int *__restrict__ from) {
  int *derived = to;
  *derived = *from;
  return *to;
}
__global__ void k(const int *__restrict__ a, const int *__restrict__ b, int *__restrict__ out) {
  out[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
  int x = 1, y = 2;
  copy(&x, &y);
  assert(copy(&y, &x) == 2);
}

//// agree arithmetic-in-odd-places
// cureduce: k<3><<<1, 1>>>(5)
struct Bits { int low : 4; };
struct Owner {
  int value;
  __device__ Owner(int x) : value(x * 2 - 1) {}
  Owner(const Owner &) = delete;
  Owner(Owner &&) = default;
  __device__ Owner operator+(const Owner &other) const { return Owner(value + other.value); }
};
template <int N> struct Count { static const int value = N * 2; };
template <class T> __device__ T sum(const T &a, const T &b) { return a + b; }
constexpr __host__ __device__ int square(int x) { return x * x; }
enum { Two = 2 };
struct __attribute__((packed)) Tight { char tag; int id; };
__device__ int next(int &count) { return count++; }
template <int N> __global__ void k(int x) {
  int cells[N + square(Two)] = {-N, N - -1};
  static_assert(Count<N + 1>::value - 8 == 0, "");
  const int size = N * 2;
  char bytes[size + 1];
  Bits bits = {-3};
  switch (x - 1) {
    int skipped;
  case N + 1: skipped = -bits.low*2; assert(skipped == 6); break;
  default: assert(false);
  }
  assert(*(cells + 1) == 4 && &cells[2] - cells == 2 && sizeof bytes == 7);
  assert(sum(Owner(1), Owner(2)).value == 7 && sum(0.5f, 1.0f) == 1.5f && sum(~0u, 1u) == 0);
  assert([=] { return-x/* minus */+size; }() == 1);
  Tight tight;
  tight.id = 0;
  tight.id += 1;
  int count = tight.id;
  assert(next(count) - next(count) == -1);
  assert((__int128)x * x / 5 == 5);
  asm volatile("" : "+r"(x) : : "memory");
}

//// agree each-text-once
// cureduce: k<<<1, 1>>>(1)
namespace early {
template <class T> __device__ auto twice(T x) { return x + x; }
__device__ int two() { return twice(1); }
}
template <class T> struct Box { T x; __device__ T less() { return x - 1; } __device__ T more(); };
template <class T> __device__ T Box<T>::more() { return x + 1; }
template <class T> struct Box<T *> { __device__ int size() { __shared__ T cell; return sizeof cell; } };
template struct Box<int>;
template __device__ auto early::twice(long);
typedef struct { int x; __device__ int less() { return x - 1; } } Plain;
struct Outer { struct { int x; __device__ int less() { return x - 1; } } inner; };
__global__ void k(int one) {
  struct { int x; __device__ int less() { return x - 1; } } local = {one};
  int x = one - 1, y = x - 1;
  assert(early::two() == 2 && early::twice(0.25) == 0.5 && Box<short *>().size() == 2);
  assert(Box<int>{one}.more() == 2 && Box<float>{0.5f}.less() == -0.5f && y == -1);
  assert(Plain{one}.less() == local.less() && Outer{{one}}.inner.less() == 0);
}

//// agree same-code-as-device
// cureduce: k<WIDTH><<<1, 1>>>()
#define WIDTH (2 + 2)
#if __CUDA_ARCH__ != 900 || !defined(__CUDACC__)
#error
#endif
template <int Width> __global__ void __launch_bounds__(32) k() {
  assert(Width == 4 && __LINE__ == 7 && warpSize == 32);
#pragma unroll WIDTH
  for (int i = 0; i < 4; i++) printf("%d\n", i);
}

//// agree whole-program
// cureduce: k<<<1, 1>>>(iota(2))
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cuda.h>
#include <cuda_runtime.h>
#include <iostream>
#include <stdio.h>
#include <vector>
using namespace std;
static vector<int> results(3);
__global__ void k(float *a) {
  assert(sizeof(sqrt(a[1])) == 4 && std::abs(-a[1]) == 1 && !isnan(a[0]) && min(-1, 1u) == 1);
  assert(pow(a[1] + 1, 2) == 4 && uint8_t(257) == 1 && __expf(a[0]) == 1);
}
struct Runner {
  cudaStream_t stream;
  void run(float *a) { k<<<1, 1, 0, stream>>>(a); }
};
int main() {
  float *a;
  if (cudaMalloc(&a, 8) != cudaSuccess) throw 1;
#if 1
  k<<<1, 1>>>(a);
#endif
  cout << results[0] << endl;
}

//// agree host-code-without-headers
// cureduce: k<<<1, 1>>>()
__global__ void k() {}
static cudaError_t wait(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
int main() {
  k<<<1, 1>>>();
  return wait(0);
}

//// agree beside-what-cannot-run
// cureduce: k<<<1, 1>>>()
__device__ void report(unsigned *lane) { asm("mov.u32 %0, %%laneid;" : "=r"(*lane)); }
__global__ void fetch(float *out, cudaTextureObject_t texture) { *out = tex1Dfetch<float>(texture, 0); }
__global__ void k() {}

//// agree halves
// cureduce: k<<<1, 2>>>({1.5, 65504}, {3, 0.25})
#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void k(half *h, __nv_bfloat16 *b) {
  assert(h[0] * h[0] == half(2.25f) && __hisinf(h[1] + h[1]) == 1);
  assert(__half_as_ushort(__float2half_rz(1e9f)) == 0x7bff && __half2float(half(2049)) == 2048);
  assert(__bfloat162float(__hfma(b[0], b[0], b[1])) == 9.25f);
  assert(__high2float(__hadd2(*(half2 *)h, __floats2half2_rn(1, -32))) == 65472);
  assert(float(__shfl_xor_sync(3, b[threadIdx.x], 1)) == (threadIdx.x ? 3 : 0.25f));
}

//// agree cooperative-groups
// cureduce: k<<<2, 64>>>()
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void k() {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  int t = block.thread_rank(), rank = tile.thread_rank();
  assert(rank == t % 8 && tile.meta_group_rank() == t / 8 && tile.meta_group_size() == 8);
  assert(cg::this_grid().thread_rank() == blockIdx.x * 64 + t);
  assert(cg::reduce(tile, rank, cg::plus<int>()) == 28 && tile.ballot(rank < 2) == 3);
  assert(cg::exclusive_scan(tile, 2) == 2 * rank && tile.shfl_down(rank, 6) == (rank < 2 ? rank + 6 : rank));
  cg::coalesced_group odd = cg::binary_partition(tile, t & 1);
  assert(odd.size() == 4 && odd.shfl(rank, 1) == 2 + (t & 1));
  cg::sync(block);
}

//// agree toolkit-libraries
// cureduce: k<<<1, 2>>>(zeros(1))
#include <cuda/atomic>
#include <cuda/std/array>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
__global__ void k(int *count) {
  cuda::atomic_ref<int>{*count} += cuda::std::array<int, 2>{3, 4}[threadIdx.x];
  __syncthreads();
  __shared__ int copies[2];
  __pipeline_memcpy_async(copies + threadIdx.x, count, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  assert(copies[threadIdx.x] == 7 && float(__nv_fp8_e4m3(1.3f)) == 1.25f);
}

//// agree built-in-utilities
// cureduce: k<<<1, 1>>>(3)
__global__ void k(int count) {
  int *cells = (int *)alloca(count * sizeof(int));
  for (int at : {0, 2}) cells[at] = std::move(at);
  assert(cells[2] == 2);
}

//// agree heap-and-virtuals
// cureduce: k<<<1, 2>>>()
struct Shape { __device__ virtual int sides() = 0; __device__ virtual ~Shape() {} };
struct Square : Shape { __device__ int sides() override { return 4; } };
__global__ void k() {
  Shape *shape = new Square;
  assert(shape->sides() == 4);
  delete shape;
  alignas(Square) char room[sizeof(Square)];
  assert((new (room) Square)->sides() == 4);
}

//// agree large-frames
// cureduce: k<<<1, 64>>>()
__device__ int depth(int n) {
  int cells[8] = {n};
  __syncthreads();
  return n ? depth(n - 1) + (cells[0] > 0) : 0;
}
__global__ void k() {
  int big[20000];
  big[19999] = depth(20);
  assert(big[19999] == 20);
}
