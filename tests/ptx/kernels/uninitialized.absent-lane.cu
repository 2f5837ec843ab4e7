// cureduce: k<<<1, 20>>>(out(20))
__global__ void k(int *out) {
  out[threadIdx.x] = __shfl_down_sync(0xffffffffu, (int)threadIdx.x, 1); // here
}
