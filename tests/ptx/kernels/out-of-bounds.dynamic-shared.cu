// cureduce: k<<<1, 32, 124>>>()
__global__ void k() {
  extern __shared__ float tile[];
  tile[threadIdx.x] = 0; // here
}
