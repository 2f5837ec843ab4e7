// cureduce: k<<<1, 32>>>(iota(32), out(32), zeros(1))
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
__global__ void k(const float *in, float *out, __half *sum) {
  float x = in[threadIdx.x];
  __half2 h = __hfma2(__floats2half2_rn(x, -x), __float2half2_rn(2), __float2half2_rn(1));
  assert(__low2float(h) == 2 * x + 1 && __high2float(__hmax2(h, -h)) == fabsf(1 - 2 * x));
  assert(__hbeq2(__lowhigh2highlow(h), __halves2half2(h.y, h.x)));
  assert(fabsf(__half2float(hexp(__float2half(x / 16))) - expf(x / 16)) < 0.01f);
  assert(fabsf(__half2float(__float2half(x) / __half(3)) - x / 3) < 0.01f);
  __nv_bfloat16 b = __float2bfloat16(x);
  assert((float)(b * b - b * b + b) == x || x > 16);
  assert(fabsf((float)__nv_fp8_e4m3(x) - x) <= x / 16);
  atomicAdd(sum, __float2half(x));
  out[threadIdx.x] = (float)__habs(h.y) + (float)b;
}
