// cureduce: k<<<1, 32>>>(iota(256), out(32))
#include <cuda_pipeline_primitives.h>
__global__ void k(const int *in, int *out) {
  __shared__ int4 tiles[2][32];
  int t = threadIdx.x;
  for (int i = 0; i < 2; i++) {
    __pipeline_memcpy_async(&tiles[i][t], in + i * 128 + t * 4, 16, i * 6);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  __syncthreads();
  assert(tiles[0][31 - t].w == 127 - 4 * t);
  __pipeline_wait_prior(0);
  assert(tiles[1][t].z == 130 + 4 * t && tiles[1][t].w == 0);
  out[t] = tiles[1][t].x;
}
