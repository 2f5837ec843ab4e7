// cureduce: k<<<1, 4>>>(out(4))
__global__ void k(float4 *out) {
  __shared__ float tile[16];
  for (int i = 0; i < 4; i++) tile[4 * threadIdx.x + i] = i;
  __syncthreads();
  out[threadIdx.x] = reinterpret_cast<float4 *>(tile)[3 - threadIdx.x]; // doubt
}
