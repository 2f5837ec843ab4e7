// Rounding an address up is right wherever the array lies. Only the barrier is missing.
// cureduce: k<<<1, 128>>>(out(128))
__global__ void k(int4 *out) {
  __shared__ char tag[3], bytes[2064];
  int4 *tile = reinterpret_cast<int4 *>((size_t(bytes) + 15) / 16 * 16);
  if (threadIdx.x < 3) tag[threadIdx.x] = 1;
  tile[threadIdx.x] = {1, 2, 3, 4}; // here
  __syncwarp();
  out[threadIdx.x] = tile[threadIdx.x == 127 ? 63 : threadIdx.x]; // here
}
