// cureduce: k<<<1, 1>>>(zeros(1))
__device__ int deeper(int n) { return deeper(n ^ 1) ^ n; } // here
__global__ void k(int *out) { *out = deeper(*out); }
