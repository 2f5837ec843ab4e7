// cureduce: k<<<1, 4>>>(out(4))
__constant__ int before[4] = {1, 2, 3, 4}, table[4] = {5, 6, 7, 8};
__global__ void k(int *out) {
  out[threadIdx.x] = before[0] + table[(int)threadIdx.x - 1]; // here
}
