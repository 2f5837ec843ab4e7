// The cpu side cannot run inline PTX, and device code has no check of this overflow.
// cureduce: k<<<1,1>>>({2147483647}, out(1))
struct S { int f : 32; }; __global__ void k(int *a, int *o) { int z = *a; asm volatile("mov.u32 %0, %0;" : "+r"(z)); S s{z}; s.f += 1; *o = s.f > z; }
