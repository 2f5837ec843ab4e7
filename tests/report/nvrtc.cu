// The miscompile needs the loop unrolled, and only nvcc is given ROLLED.
// cureduce: total<<<1, 1>>>(zeros(1))
__device__ unsigned char weight[16] = {8, 3, 1};
__global__ void total(int *out) {
  int sum = 0;
#ifndef ROLLED
#pragma unroll 4
#else
#pragma unroll 1
#endif
  for (int j = 6; j > 0; j--) sum += weight[(unsigned)j % 3u];
  *out = sum;
}
