// Unfused, the index is 0. Fused, it is 1, and so past the end: that is the program's own fault.
// cureduce: k<<<1, 1>>>({1.000244140625}, zeros(1))
__global__ void k(const float *a, int *out) { out[(int)((a[0] * a[0] - 1.00048828125f) * 0x1p24f)] = 1; }
