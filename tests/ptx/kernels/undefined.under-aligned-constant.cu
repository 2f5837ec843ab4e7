// cureduce: k<<<1, 2>>>(out(2))
__constant__ char tag[3] = {1, 2, 3};
__constant__ char table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__global__ void k(int *out) {
  out[threadIdx.x] = tag[threadIdx.x] + reinterpret_cast<int *>(table)[threadIdx.x]; // here
}
