// Two steps of heat diffusion in shared memory, with the energy of each block. One barrier is
// missing, so the fault is the program's own.
//
// cureduce: diffuse<<<4, 64>>>(random(256, 280, 320), out(256), zeros(4), 0.2, 256)

#define TILE 64

__device__ float warp_sum(float value) {
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_down_sync(0xffffffffu, value, gap);
  return value;
}

__device__ float conduct(const float *tile, int at, float rate) {
  const float left = tile[at - 1], right = tile[at + 1];
  return tile[at] + rate * (left - 2 * tile[at] + right);
}

__global__ void diffuse(const float *before, float *after, float *energy, float rate, int n) {
  __shared__ float tile[TILE + 2];
  const int cell = blockIdx.x * TILE + threadIdx.x;
  const int at = threadIdx.x + 1;

  tile[at] = before[cell];
  if (threadIdx.x == 0) {
    tile[0] = before[max(cell - 1, 0)];
    tile[TILE + 1] = before[min(cell + TILE, n - 1)];
  }
  __syncthreads();

  float heat = conduct(tile, at, rate);
  tile[at] = heat;
  __syncthreads();
  heat = conduct(tile, at, rate);
  after[cell] = heat;

  const float total = warp_sum(heat);
  if (threadIdx.x % 32 == 0) atomicAdd(&energy[blockIdx.x], total);
}
