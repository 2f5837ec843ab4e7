// Kernels that are run without the cpu side, besides those of tests/cpu/. Each case begins with
// `//// VERDICT NAME`. A finding must be on the line marked `here`, with a message that holds the
// text after the mark.

//// undefined overflow-behind-mma
// cureduce: k<<<1, 2>>>(out(2), 2147483647)
#include <mma.h>
__global__ void k(int *out, int n) {
  int i = threadIdx.x;
  out[i] = n + i > n; // here: 2147483647 + 1
}

//// undefined wide-shift-beside-ptx
// cureduce: k<<<1, 1>>>(out(1), 32)
__global__ void k(unsigned *out, int n) {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  *out = lane >> n; // here: shifts a 32-bit value by 32
}

//// undefined beside-shared-barrier
// cureduce: k<<<1, 2>>>(out(2), 65536)
#include <cuda/barrier>
__global__ void k(int *out, int n) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, 2);
  __syncthreads();
  barrier.arrive_and_wait();
  out[threadIdx.x] = n * n; // here: 65536 * 65536
}

//// undefined narrow-cast
// cureduce: k<<<1, 1>>>(out(1), 1.5)
__global__ void k(unsigned char *out, float x) {
  *out = x * 255; // here: 382.5
}

//// undefined casts-in-template
// cureduce: k<float, short><<<1, 1>>>(out(4), 20000)
template <class To, class From> __device__ To narrow(From x) { return x; } // here: 40000
template <class From, class To> __global__ void k(To *out, From x) {
  To first = x;
  out[0] = first;
  out[1] = (To)x;
  out[2] = x;
  out[3] = narrow<To>(x * 2);
}

//// out-of-bounds member-in-template
// cureduce: k<WIDTH><<<1, 1>>>(out(1), 2)
#define WIDTH (1 + 1)
template <int N> struct Row { int cells[N], next; };
template <int N> __global__ void k(int *out, int i) {
  Row<N> row = {};
  *out = row.cells[i]; // here: outside an array
}

//// undefined misaligned-members
// cureduce: k<<<1, 1>>>(iota(8), out(1))
struct __align__(16) Quad { float x, y, z, w; };
__global__ void k(const float *in, float *out) {
  const Quad *good = (const Quad *)in, *bad = (const Quad *)(in + 1);
  *out = good[1].x + (*good).y + good->z;
  *out += bad->x + bad->y; // here: misaligned
}

//// uninitialized folded-away
// cureduce: k<<<1, 1>>>(out(1), 0)
__global__ void k(int *out, int n) {
  int x;
  if (n) x = 1;
  *out = x & 0; // here
}

//// agree odd-operands
// cureduce: k<float><<<1, 2>>>(iota(8), out(2))
namespace vec {
template <class T> struct Pair { T x, y; };
template <class T> __device__ Pair<T> operator*(T s, Pair<T> p) { return {s * p.x, s * p.y}; }
}
enum { THREE = 3 };
struct Bits { unsigned low : 3; int high : 5; bool flag; };
template <int N> struct Size { static constexpr int value = N * 2 - 1; };
__device__ int last(int a[2]) { return a[3]; }
template <class T> __global__ void k(T *in, int *out) {
  static_assert(Size<(8 >> 1) - 1>::value == 5, "");
  Bits bits = {1, -2, true};
  bits.high += 1;
  int table[2][4] = {}, sum = bits.low - 5 < 0, *end = &table[1][4];
  for (int *p = table[1]; p != end; ++p) *p = sum++ << THREE;
  vec::Pair<T> pair = T(2) * vec::Pair<T>{in[1], in[2]};
  volatile int spun = 0;
  spun += 1 << 30;
  switch (sum) {
    int skipped[1];
  case 1 + 1: break;
  default: skipped[0] = 1, sum += last(table[1]) + *skipped;
  }
  unsigned char byte = 255.9f;
  byte += 1;
  out[threadIdx.x] = sum + (int)-pair.y + byte + (1 << 31) / 2 + bits.flag + (unsigned)-0.5f;
}
