// Only if block 1 draws the first ticket do two threads write one element.
// cureduce: k<<<2, 1>>>(zeros(1), zeros(2))
__global__ void k(int *tickets, int *out) {
  int ticket = atomicAdd(tickets, 1);
  out[blockIdx.x ? ticket : 0] = blockIdx.x + 1; // here
}
