// Instructions from sm_100 on. The values are worked out from the PTX ISA, not taken from a device.
// cureduce: k<<<1, 2>>>(iota(24), zeros(24), 0)
struct __align__(32) Eight {
  float v[8];
};

#define GIVES(expected, text, ...)                                                                 \
  {                                                                                                \
    float result;                                                                                  \
    asm(text : "=f"(result) : __VA_ARGS__);                                                        \
    assert(result == expected);                                                                    \
  }

__global__ void k(const float *in, float *out, int shift) {
  Eight e = reinterpret_cast<const Eight *>(in + shift)[threadIdx.x];
  for (int i = 0; i < 8; i++) e.v[i] *= 2;
  reinterpret_cast<Eight *>(out)[threadIdx.x] = e;

  float2 pair = __ffma2_rn({in[2], in[3]}, {in[4], in[5]}, {1, -1});
  assert(pair.x == 9 && pair.y == 14);
  pair = __fadd2_ru(__fmul2_rn(pair, {2, 0.5f}), {1e-20f, -1e-20f});
  assert(pair.x == 18.000002f && pair.y == 7);

  GIVES(-3, "min.f32 %0, %1, %2, %3;", "f"(in[1]), "f"(in[2]), "f"(-in[3]))
  GIVES(3, "max.abs.f32 %0, %1, %2, %3;", "f"(in[1]), "f"(in[2]), "f"(-in[3]))
  GIVES(1, "min.f32 %0, %1, %1, %2;", "f"(in[0] / in[0]), "f"(in[1]))
  const short HALF_TWO = 0x4000, BFLOAT_THREE = 0x4040;
  GIVES(-3, "sub.f32.f16 %0, %1, %2;", "h"(HALF_TWO), "f"(in[5]))
  GIVES(14, "fma.rn.f32.bf16 %0, %1, %1, %2;", "h"(BFLOAT_THREE), "f"(in[5]))
}
