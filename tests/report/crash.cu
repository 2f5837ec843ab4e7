// CUDA 13.0's ptxas rejects the PTX that NVVM makes of this.
// cureduce: load<<<1, 1>>>(zeros(1), zeros(1))
struct alignas(256) Row {
  int value;
};
__device__ __noinline__ int first(Row row) { return row.value; }
__global__ void load(int *out, Row *rows) { *out = first(*rows); }
