// Each case begins with `//// VERDICT NAME`. It must get that finding and no other, on the line marked
// `here`, with a message that holds the text after the mark.

//// out-of-bounds before-buffer
// cureduce: k<<<1, 2>>>(iota(4), out(2))
__global__ void k(const double *u, double *out) {
  out[threadIdx.x] = u[(int)threadIdx.x - 1]; // here: u[-1], before its start
}

//// out-of-bounds far-from-buffer
// cureduce: k<<<1, 1>>>(zeros(4), 1000000)
__global__ void k(int *a, int at) {
  a[at] = 1; // here: a[1000000]
}

//// out-of-bounds odd-sized-buffer
// cureduce: k<<<1, 4>>>(zeros(3))
__global__ void k(char *a) {
  a[threadIdx.x] = 1; // here: writes a[3]
}

//// out-of-bounds null
// cureduce: k<<<1, 1>>>(zeros(1), 0)
__global__ void k(int *a, int pick) {
  int *p = pick ? a : nullptr;
  *p = 1; // here: null
}

//// out-of-bounds local-through-pointer
// cureduce: k<<<1, 1>>>(zeros(1), 4)
__device__ void set(int *p, int at) {
  p[at] = 1; // here: local variable
}
__global__ void k(int *out, int at) {
  int a[4] = {};
  set(a, at);
  out[0] = a[0];
}

//// out-of-bounds last-member
// cureduce: k<<<1, 1>>>(zeros(2), 2)
struct Row { int id; int cells[2]; };
__global__ void k(Row *rows, int at) {
  rows->cells[at] = 1; // here: index
}

//// out-of-bounds last-member-of-one
// cureduce: k<<<1, 1>>>(zeros(2), 1)
struct Row { int id; int cells[1]; };
__global__ void k(Row *rows, int at) {
  rows->cells[at] = 1; // here: index
}

//// out-of-bounds reference-past-member
// cureduce: k<<<1, 1>>>(zeros(1), 2)
struct Row { int cells[2]; int id; };
__global__ void k(Row *row, int at) {
  int &cell = row->cells[at]; // here: outside an array
  cell = 1;
}

//// out-of-bounds inner-dimension
// cureduce: k<<<1, 1>>>(4)
__global__ void k(int at) {
  __shared__ int tile[4][4];
  tile[0][at] = 1; // here: index 4
}

//// out-of-bounds shared-in-template
// cureduce: k<float><<<1, 1>>>(8)
template <class T> __global__ void k(int at) {
  __shared__ T first[8], second[8];
  T *p = first;
  p[at] = second[0] = 1; // here: first[8]
}

//// out-of-bounds dynamic-shared
// cureduce: k<<<1, 5, 16>>>()
__global__ void k() {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 1; // here: cells[4]
}

//// out-of-bounds device-variable
// cureduce: k<<<1, 1>>>(zeros(1), 3)
__device__ const int table[3] = {1, 2, 3};
__global__ void k(int *out, int at) {
  const int *p = table;
  out[0] = p[at]; // here: table
}

//// out-of-bounds in-intrinsics
// cureduce: k<<<1, 1>>>(zeros(1))
__global__ void k(int *a) {
  atomicAdd(a + 1, 1); // here: a[1]
}

//// out-of-bounds memcpy
// cureduce: k<<<1, 1>>>(zeros(4), zeros(8), 20)
__global__ void k(int *a, const int *b, int size) {
  memcpy(a, b, size); // here: a[4]
}

//// out-of-bounds heap
// cureduce: k<<<1, 1>>>(3)
__global__ void k(int count) {
  int *p = new int[count];
  p[count] = 1; // here: heap
}

//// race lanes-wait-elsewhere
// cureduce: k<<<1, 32>>>()
__global__ void k() {
  if (threadIdx.x < 16) __syncwarp(); // here: wait elsewhere
  __syncthreads();
}

//// uninitialized masked
// cureduce: k<<<1, 1>>>(out(1))
__global__ void k(int *out) {
  int x;
  out[0] = x & 0; // here
}

//// uninitialized compared
// cureduce: k<<<1, 1>>>(out(1))
__global__ void k(int *out) {
  float x;
  out[0] = x > 5; // here
}

//// uninitialized copied-first
// cureduce: k<<<1, 1>>>(out(1))
__global__ void k(int *out) {
  long x, y = x;
  long z = 1;
  z = y;
  out[0] = z > 5; // here
}

//// uninitialized by-itself
// cureduce: k<<<1, 1>>>(out(1))
__global__ void k(int *out) {
  unsigned x = x * 0; // here
  out[0] = x;
}

//// uninitialized second-pass
// cureduce: k<<<1, 1>>>(zeros(2))
__global__ void k(int *out) {
  for (int i = 0; i < 2; i++) {
    int x;
    if (i == 0) x = 1;
    out[i] = x; // here
  }
}

//// uninitialized loop-counter
// cureduce: k<<<1, 1>>>(zeros(1))
__global__ void k(int *out) {
  for (unsigned char i; i > 0; i = 0) out[0] = 0; // here
}

//// uninitialized element
// cureduce: k<<<1, 1>>>(zeros(1), 1)
struct Pair { int a[2]; };
__global__ void k(int *out, int at) {
  Pair p;
  p.a[0] = 1;
  out[0] = p.a[at] > 5; // here
}

//// uninitialized member-copied
// cureduce: k<<<1, 1>>>(zeros(1))
__global__ void k(float *out) {
  float2 v;
  v.x = 1;
  out[0] = v.y; // here: out[0]
}

//// uninitialized idle-constructor
// cureduce: k<<<1, 1>>>(zeros(1))
struct Sum {
  int total;
  __device__ Sum() {}
  __device__ int get() const { return total; } // here
};
__global__ void k(int *out) { out[0] = Sum().get(); }

//// uninitialized bit-field
// cureduce: k<<<1, 1>>>(zeros(1))
struct Bits { unsigned a : 3, b : 5; };
__global__ void k(int *out) {
  Bits bits; bits.a = 1; out[0] = bits.b; // here
}

//// uninitialized template
// cureduce: k<short><<<1, 1>>>(zeros(1))
template <class T> __global__ void k(T *out) {
  T x;
  out[0] = x * 0; // here
}

//// uninitialized macro
// cureduce: k<<<1, 1>>>(zeros(1))
#define DROP(to) { int x; \
  to = x > 5; }
__global__ void k(int *out) {
  DROP(out[0]) // here
}

//// uninitialized pointer
// cureduce: k<<<1, 1>>>()
__global__ void k() {
  int *p;
  *p = 1; // here
}

//// uninitialized index-from-shared
// cureduce: k<<<1, 1>>>(zeros(4))
__global__ void k(int *out) {
  __shared__ int at;
  out[at] = 1; // here
}

//// uninitialized shared-of-next-block
// cureduce: k<<<2, 1>>>(zeros(2))
__global__ void k(int *out) {
  __shared__ int x;
  if (blockIdx.x == 0) x = 1;
  out[blockIdx.x] = x; // here: out[1]
}

//// uninitialized out-buffer
// cureduce: k<<<1, 1>>>(out(1))
__global__ void k(unsigned *out) {
  out[0] += 1; // here
}

//// uninitialized absent-lane
// cureduce: k<<<1, 16>>>(zeros(16))
__global__ void k(int *out) {
  out[threadIdx.x] = __shfl_down_sync(~0u, 1, 8); // here: out[8]
}

//// undefined folded-in-macro
// cureduce: k<<<1, 1>>>(zeros(1), 2147483647)
#define GROWS(x) ((x) + 1 > (x))
__global__ void k(int *out, int x) {
  out[0] = GROWS(x); // here: 2147483647 + 1
}

//// undefined folded-in-template
// cureduce: k<int><<<1, 1>>>(zeros(1), 2147483647)
template <class T> __global__ void k(T *out, T x) {
  out[0] = (x + 1) - 1; // here: overflows
}

//// undefined folded-among-overloads
// cureduce: k<int><<<1, 1>>>(zeros(1), 2147483647)
__device__ float2 operator*(float2 a, float) { return a; }
__device__ float2 operator/(float2 a, float) { return a; }
template <class T> __global__ void k(T *out, T x) {
  out[0] = x * 2 / 2; // here: overflows
}

//// undefined folded-in-generic-lambda
// cureduce: k<<<1, 1>>>(zeros(1), 2147483647)
__global__ void k(int *out, int x) {
  auto grows = [](auto y) { return y + 1 > y; }; // here: overflows
  out[0] = grows(x);
}

//// undefined folded-in-member-initializer
// cureduce: k<<<1, 1>>>(zeros(1), 2147483647)
struct Pair { int a, b = a + 1 - 1; };
__global__ void k(int *out, int x) { out[0] = Pair{x}.b; }

//// undefined folded-in-specialization
// cureduce: k<<<1, 1>>>(zeros(1), 2147483647)
template <class T> __device__ T f(T x) { return x; }
template <> __device__ int f(int x) { return x + 1 > x; } // here: overflows
__global__ void k(int *out, int x) { out[0] = f(x); }

//// undefined folded-negation
// cureduce: k<<<1, 1>>>(zeros(1), -2147483648)
__global__ void k(int *out, int x) {
  out[0] = - -x; // here: overflows
}

//// undefined folded-by-narrowing
// cureduce: k<<<1, 1>>>(zeros(1), 4000000000000)
__global__ void k(unsigned char *out, long long x) {
  out[0] = (x * x) & 0; // here: overflows
}

//// undefined constant-overflow
// cureduce: k<<<1, 1>>>(zeros(1))
__global__ void k(int *out) {
  out[0] = 2147483647 + 1; // here: overflows
}

//// undefined promoted-product
// cureduce: k<<<1, 1>>>(zeros(1), 65535)
__global__ void k(unsigned short *out, unsigned short x) {
  out[0] = x * x; // here: overflows
}

//// undefined compound-product
// cureduce: k<<<1, 1>>>({65535}, 65535)
__global__ void k(unsigned short *out, unsigned short x) {
  out[0] *= x; // here: overflows
}

//// undefined increment
// cureduce: k<<<1, 1>>>({2147483647})
__global__ void k(int *a) {
  a[0]++; // here: overflows
}

//// undefined absolute-value
// cureduce: k<<<1, 1>>>({-2147483648})
__global__ void k(int *a) {
  a[0] = abs(a[0]); // here: absolute value
}

//// undefined negative-shift
// cureduce: k<<<1, 1>>>({-1})
__global__ void k(int *a) {
  a[0] = (8 >> a[0]) * 0; // here: by -1
}

//// undefined division-by-zero
// cureduce: k<<<1, 1>>>({0})
__global__ void k(unsigned *a) {
  a[0] = a[0] / a[0]; // here: divides by zero
}

//// undefined remainder-overflow
// cureduce: k<<<1, 1>>>({-2147483648, -1})
__global__ void k(int *a) {
  a[0] %= a[1]; // here: overflows
}

//// undefined negative-to-unsigned
// cureduce: k<<<1, 1>>>(zeros(1), -2.5)
__global__ void k(unsigned *out, double x) {
  out[0] = x; // here: outside the range
}

//// undefined missing-return
// cureduce: k<<<1, 1>>>(0)
__device__ int f(int x) { if (x) return 1; } // here: without returning
__global__ void k(int x) { f(x); }

//// undefined misaligned-vector
// cureduce: k<<<1, 1>>>(zeros(8))
__global__ void k(float *a) {
  float4 v = *(float4 *)(a + 1); // here: misaligned
  a[0] = v.x;
}

//// undefined invalid-bool
// cureduce: k<<<1, 1>>>({2}, zeros(1))
__global__ void k(const char *byte, int *out) {
  bool flag = false;
  memcpy(&flag, byte, 1);
  out[0] = flag; // here: not a value
}

//// undefined after-scope
// cureduce: k<<<1, 1>>>(zeros(1))
__global__ void k(int *out) {
  int *p = out;
  { int x = 1; p = &x; }
  out[0] = *p; // here: scope has ended
}

//// undefined after-return
// cureduce: k<<<1, 1>>>(zeros(1))
__device__ void leak(int **p) { int x = 1; *p = &x; }
__global__ void k(int *out) {
  int *p = out;
  leak(&p);
  out[0] = *p; // here: has returned
}

//// undefined returned-local
// cureduce: k<<<1, 1>>>(zeros(1))
__device__ int &leak(int x) { return x; } // here: address of a local
__global__ void k(int *out) { out[0] = leak(1); }

//// undefined after-free
// cureduce: k<<<1, 1>>>()
__global__ void k() {
  int *p = (int *)malloc(4);
  free(p);
  *p = 1; // here: freed
}

//// undefined punned-local
// cureduce: k<<<1, 1>>>(zeros(1), 1.5)
__global__ void k(int *out, float x) {
  out[0] = *(int *)(void *)&x; // here: type float as int
}

//// undefined punned-reference
// cureduce: k<<<1, 1>>>(zeros(1), 1.5)
__global__ void k(long long *out, double x) {
  out[0] = reinterpret_cast<long long &>(x); // here: type double as long
}

//// undefined punned-buffer
// cureduce: k<<<1, 1>>>(zeros(2))
__global__ void k(unsigned *out) {
  short *halves = (short *)out; // here: type int as short
  out[0] = 1;
  halves[0] = 2;
}

//// undefined punned-in-template
// cureduce: k<float><<<1, 1>>>(zeros(1))
template <class T> __global__ void k(T *out) {
  reinterpret_cast<int *>(out)[0] = 1; // here: type float as int
}

//// undefined unsequenced
// cureduce: k<<<1, 1>>>(zeros(1), 1)
__global__ void k(int *out, int x) {
  out[0] = x++ + x; // here: unsequenced
}

//// undefined write-to-constant
// cureduce: k<<<1, 1>>>()
__constant__ int limit = 4;
__device__ void set(int *p) { *p = 1; } // here: constant
__global__ void k() { set(&limit); }

//// undefined write-to-const
// cureduce: k<<<1, 1>>>()
__device__ const int table[2] = {1, 2};
__global__ void k() {
  *const_cast<int *>(table) = 1; // here: constant
}

//// undefined write-to-const-local
// cureduce: k<<<1, 1>>>(zeros(1))
__device__ void set(int *p) { *p = 2; } // here: constant
__global__ void k(int *out) {
  const int x = out[0];
  set((int *)&x);
  out[0] = x;
}

//// undefined false-assumption
// cureduce: k<<<1, 1>>>(0)
__global__ void k(int x) {
  __builtin_assume(x > 0); // here: assumes
}

//// undefined unreachable
// cureduce: k<<<1, 1>>>(0)
__global__ void k(int x) {
  if (!x) __builtin_unreachable(); // here: unreachable
}

//// undefined outside-own-mask
// cureduce: k<<<1, 2>>>()
__global__ void k() {
  __syncwarp(1); // here: not in the mask
}

//// undefined atomic-on-local
// cureduce: k<<<1, 1>>>()
__global__ void k() {
  int x = 0;
  atomicAdd(&x, 1); // here: local
}

//// hang without-effects
// cureduce: k<<<1, 1>>>()
__global__ void k() {
  for (;;) {} // here
}

//// hang in-libm
// cureduce: k<<<1, 1>>>(1e22)
__global__ void k(double x) {
  while (sin(x) < 2) {} // here
}

//// device-fault trap
// cureduce: k<<<1, 1>>>()
__global__ void k() {
  __trap(); // here: traps
}

//// device-fault assertion
// cureduce: k<<<1, 2>>>()
#include <assert.h>
__global__ void k() {
  assert(threadIdx.x + 1 < 2); // here: assertion
}

//// device-fault recursion
// cureduce: k<<<1, 1>>>(1)
__device__ unsigned f(unsigned x) { return x ? f(x | 1) + 1 : 0; } // here: stack
__global__ void k(unsigned x) { f(x); }
