// The miscompile needs the loop unrolled, and here only NVRTC unrolls it.
// cureduce: total<<<1, 1>>>(zeros(1))
__device__ unsigned char weight[16] = {8, 3, 1};
__global__ void total(int *out) {
  int sum = 0;
#ifdef __CUDACC_RTC__
#pragma unroll 4
#else
#pragma unroll 1
#endif
  for (int j = 6; j > 0; j--) sum += weight[(unsigned)j % 3u];
  *out = sum;
}
