// Only the last launch overflows, in a lambda, and the device gives what the source seems to say.
#include <cassert>
#define CHECK(x) assert((x) == cudaSuccess)
#define LAMBDA [=] __device__
template <class F> __global__ void each(F f) { f(threadIdx.x); }
__global__ void shift(int *__restrict__ to, const int *__restrict__ from) { to[threadIdx.x] = from[threadIdx.x] + 1; }
int main() {
  int *a; CHECK(cudaMalloc(&a, 256)); cudaMemset(a, 0, 256);
  shift<<<1, 32>>>(a + 32, a);
  for (int round = 0; round < 3; round++) {
    int big = round * 1073741823;
    each<<<1, 32>>>(LAMBDA(int i) { assert(i < 32); a[i] = big + i; });
  }
  return cudaDeviceSynchronize();
}
