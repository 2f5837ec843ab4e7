// The cpu side cannot run inline PTX, and device code has no check of this overflow.
// cureduce: k<<<1,1>>>({1}, out(1))
__global__ void k(int *a, int *o) { int z = *a; asm volatile("mov.u32 %0, %0;" : "+r"(z)); __int128 m = ~((unsigned __int128)1 << 127); __int128 x = m - 1 + z; *o = x + z > x; }
