// Each case begins with `//// VERDICT NAME`. A finding must be on the line marked `here`, with a
// message that holds the text after the mark.

//// undefined in-function
// cureduce: k<<<1, 1>>>(zeros(1))
__device__ int twice(int *__restrict__ a, const int *__restrict__ b) {
  *a = 1;
  return b[0]; // here: __restrict__
}
__global__ void k(int *out) { out[0] = twice(out, out); }

//// undefined in-launch
// cureduce: u = zeros(4); k<<<1, 1>>>(u, u + 1)
__global__ void k(const float *__restrict__ in, float *out) {
  float before = in[1];
  out[0] = before + 1; // here: __restrict__
}

//// undefined reference
// cureduce: k<<<1, 1>>>(zeros(1))
struct Pair { int a, b; };
__device__ void add(Pair &__restrict__ to, const int &from) {
  to.b = 1;
  to.a += from; // here: __restrict__
}
__global__ void k(Pair *p) { add(*p, p->b); }

//// undefined local-pointer
// cureduce: k<<<1, 1>>>(zeros(4))
__global__ void k(int *p) {
  int *__restrict__ const row = p + 1, *next = row + 1;
  *next = 1;
  p[0] = p[2]; // here: __restrict__ pointer row
}

//// undefined through-struct-and-result
// cureduce: u = zeros(4); k<<<1, 1>>>(u, u)
struct Span { float *data; long size; };
__device__ __noinline__ Span tail(Span s) { return {s.data + 1, s.size - 1}; }
__global__ void k(float *__restrict__ to, const float *from) {
  Span s = tail({to, 4});
  s.data[1] = 1;
  to[0] = from[2]; // here: reads u[2]
}

//// undefined through-shared-memory
// cureduce: u = zeros(4); k<<<1, 2>>>(u, u)
__global__ void k(int *__restrict__ a, int *b) {
  __shared__ int *slot;
  if (threadIdx.x == 0) slot = a, b[1] = 1;
  __syncthreads();
  if (threadIdx.x == 1) atomicAdd(slot + 1, 1); // here: pointer a
}

//// undefined in-place-across-threads
// cureduce: u = iota(33); k<<<1, 32>>>(u, u)
template <class T> __device__ T at(const T *p, int i) { return p[i]; }
__global__ void k(int *__restrict__ to, const int *__restrict__ from) {
  int value = threadIdx.x % 2 ? at(from, threadIdx.x + 1) : 0;
  __syncthreads();
  if (threadIdx.x % 2 == 0) to[threadIdx.x] = value; // here: writes u[2]
}

//// undefined template-and-macro
// cureduce: k<<<1, 1>>>(out(1))
#include <assert.h>
#define RESTRICT __restrict
#define DEFINE(name) template <class T> __device__ T name(T *RESTRICT a, T *RESTRICT b)
DEFINE(mix) {
  assert(a);
  *a = 1;
  return *b; // here: a local variable
}
__global__ void k(int *out) { int x = 0; *out = mix(&x, &x); }

//// undefined moved-pointers
// cureduce: u = zeros(4); k<<<1, 2>>>(u, u)
__global__ void k(int *__restrict__ a, int *__restrict__ b) {
  a = a + 2 * threadIdx.x + 1;
  b += 2 * threadIdx.x;
  *a = 1;
  *++b = 2; // here: writes u[1]
}

//// undefined device-variable
// cureduce: k<<<1, 1>>>(out(1))
__device__ int total;
__device__ int add(int *__restrict__ p) {
  *p += 1;
  return total; // here: pointer p
}
__global__ void k(int *out) { *out = add(&total); }

//// agree halves-of-one-buffer
// cureduce: u = iota(16); k<<<1, 4>>>(u, u + 8, u + 16)
__device__ int *advance(int *__restrict__ p) { return p + 4; }
__global__ void k(int *__restrict__ low, int *__restrict__ high, const int *end) {
  int *p = threadIdx.x % 2 ? low : high, *copy;
  memcpy(&copy, &p, sizeof p);
  copy[threadIdx.x] += 1;
  p[threadIdx.x] += end - high;
  for (int *q = advance(p) + threadIdx.x; q < p + 8; q += 4) *q += p[threadIdx.x];
  (threadIdx.x % 2 ? low : high)[4 + threadIdx.x] += 1;
  high[low + 8 - high + threadIdx.x % 2 * 0 + threadIdx.x] += 0;
}

//// agree scopes-one-after-another
// cureduce: k<<<1, 1>>>(iota(4), iota(4))
__device__ __forceinline__ void step(int *__restrict__ to, const int *__restrict__ from) {
  for (int i = 0; i < 4; i++) *to++ = *from++ + 1;
}
template <class T> __device__ void swap(T &a, T &b) { T t = a; a = b; b = t; }
__global__ void k(int *__restrict__ a, int *__restrict__ b) {
  for (int i = 0; i < 3; i++) step(a, b), swap(a, b);
  { int *__restrict__ first = a; first[0] = 1; }
  a[0] += 1;
}

//// agree histogram
// cureduce: k<<<2, 32>>>(iota(64), zeros(4))
struct Bins {
  int *data;
  __device__ Bins(int *__restrict__ p) : data(p) { if (!p) *data = *p; }
};
__global__ void k(const int *__restrict__ in, int *__restrict__ bins) {
  auto add = [&](int *__restrict__ p) { atomicAdd(p + __ldg(in + threadIdx.x) % 4, 1); };
  add(Bins(bins).data);
  atomicAdd(bins, 1);
}
