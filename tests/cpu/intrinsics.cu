// Applies every intrinsic to edge and random operands, one set for each thread. Row r of `results` is
// for the function named in row r of `names`; a name that begins with ~ is that of an approximation,
// whose results are doubles.
// cureduce: k<<<4, 256>>>(random(3072), zeros(1048576), zeros(32768))
#include <cuda_bf16.h>
#include <cuda_fp16.h>

typedef unsigned long long u64;
typedef long long i64;
enum { THREADS = 1024, NAME_SIZE = 32 };

__device__ const unsigned WORDS[16] = {0,          1,          31,         32,
                                       0x7f80,     0x8000,     0xffffff,   0x1000001,
                                       0x7fffffff, 0x80000000, 0xffffffff, 0x807f80ff,
                                       0x7fff8000, 0x80008001, 0xff01fe7f, 33};
__device__ const double REALS[16] = {0.0,   -0.0,    0.5,   -1.5,       2.5,     -1,   1e-40,  65520,
                                     3e-8, 4294967296, -3e38, 1.0 / 0.0, -1.0 / 0.0, 0.0 / 0.0, 1, 1e19};

struct Table {
  u64 *results;
  char *names;
  __device__ __noinline__ void put(const char *name, u64 bits) {
    for (int i = 0; blockIdx.x + threadIdx.x == 0 && i < NAME_SIZE - 1 && name[i]; i++) names[i] = name[i];
    *results = bits;
    results += THREADS, names += NAME_SIZE;
  }
};

// Which NaN comes out is not promised.
template <class T> __device__ u64 bits(T x) { return x; }
__device__ __noinline__ u64 bits(double x) { return x != x ? 1 : __double_as_longlong(x); }
__device__ u64 bits(float x) { return bits((double)x); }
__device__ u64 bits(half x) { return (__half_as_ushort(x) & 0x7fff) > 0x7c00 ? 0x7fff : __half_as_ushort(x); }
__device__ u64 bits(nv_bfloat16 x) { return (__bfloat16_as_ushort(x) & 0x7fff) > 0x7f80 ? 0x7fff : __bfloat16_as_ushort(x); }
__device__ u64 bits(half2 x) { return bits(x.x) << 16 | bits(x.y); }
__device__ u64 bits(nv_bfloat162 x) { return bits(x.x) << 16 | bits(x.y); }

#define E(name, ...) table.put(#name, bits(name(__VA_ARGS__)));
#define A(name, ...) table.put("~" #name, __double_as_longlong((double)(float)name(__VA_ARGS__)));
#define ROUNDED(name, ...) E(name##_rn, __VA_ARGS__) E(name##_rz, __VA_ARGS__) E(name##_ru, __VA_ARGS__) E(name##_rd, __VA_ARGS__)
#define LANES(name, ...) E(name##2, __VA_ARGS__) E(name##4, __VA_ARGS__)
#define SIGNS(name) LANES(name##s, a, b) LANES(name##u, a, b)
#define BOTH(check, name, ...) check(name##f, __VA_ARGS__) check(name, __VA_ARGS__)

__device__ __noinline__ void integers(Table &table, unsigned a, unsigned b, unsigned c, u64 p, u64 q) {
  E(__popc, a) E(__popcll, p) E(__clz, a) E(__clzll, p) E(__ffs, a) E(__ffsll, p) E(__brev, a) E(__brevll, p)
  E(__fns, a, b % 32, (int)(c % 9) - 4) E(__byte_perm, a, b, c)
  E(__funnelshift_l, a, b, c) E(__funnelshift_lc, a, b, c) E(__funnelshift_r, a, b, c) E(__funnelshift_rc, a, b, c)
  E(__mulhi, a, b) E(__umulhi, a, b) E(__mul64hi, p, q) E(__umul64hi, p, q) E(__mul24, a, b) E(__umul24, a, b)
  E(__hadd, (int)a, (int)b) E(__rhadd, a, b) E(__uhadd, a, b) E(__urhadd, a, b) E(__sad, a, b, c) E(__usad, a, b, c)
  E(min, (int)a, b) E(max, a, (int)b) E(min, (i64)p, (i64)q) E(max, (i64)p, q) E(umin, a, b) E(llmax, p, q)
  E(__dp4a, a, b, c) E(__dp4a, (int)a, (int)b, (int)c) E(__dp2a_lo, a, b, c) E(__dp2a_hi, a, b, c)
  E(__dp2a_lo, (int)a, (int)b, (int)c) E(__dp2a_hi, (int)a, (int)b, (int)c)
}

#define DPX(name, type) E(__vi##name##3_##type, a, b, c) E(__viadd##name##_##type, a, b, c)
#define DPX_RELU(name, type) DPX(name, type) DPX(name, type##_relu) E(__vi##name##_##type##_relu, a, b)
#define DPX_ALL(name)                                                                      \
  DPX_RELU(name, s32) DPX_RELU(name, s16x2) DPX(name, u32) DPX(name, u16x2)                \
  E(__vib##name##_s32, a, b, &high) E(bits, high) E(__vib##name##_u32, a, b, &high) E(bits, high) \
  E(__vib##name##_s16x2, a, b, &high, &low) E(bits, 2 * high + low)                        \
  E(__vib##name##_u16x2, a, b, &high, &low) E(bits, 2 * high + low)

__device__ __noinline__ void lanes(Table &table, unsigned a, unsigned b, unsigned c) {
  LANES(__vabs, a) LANES(__vabsss, a) LANES(__vneg, a) LANES(__vnegss, a)
  LANES(__vadd, a, b) LANES(__vaddss, a, b) LANES(__vaddus, a, b) LANES(__vhaddu, a, b)
  LANES(__vsub, a, b) LANES(__vsubss, a, b) LANES(__vsubus, a, b)
  LANES(__vcmpeq, a, b) LANES(__vcmpne, a, b) LANES(__vseteq, a, b) LANES(__vsetne, a, b)
  SIGNS(__vavg) SIGNS(__vabsdiff) SIGNS(__vsad) SIGNS(__vmin) SIGNS(__vmax)
  SIGNS(__vcmplt) SIGNS(__vcmple) SIGNS(__vcmpgt) SIGNS(__vcmpge)
  SIGNS(__vsetlt) SIGNS(__vsetle) SIGNS(__vsetgt) SIGNS(__vsetge)
  bool high, low;
  DPX_ALL(min) DPX_ALL(max)
}

__device__ __noinline__ void reals(Table &table, double x, double y, double z, unsigned a, u64 p) {
  ROUNDED(__fadd, x, y) ROUNDED(__fsub, x, y) ROUNDED(__fmul, x, y) ROUNDED(__fdiv, x, y)
  ROUNDED(__dadd, x, y) ROUNDED(__dsub, x, y) ROUNDED(__dmul, x, y) ROUNDED(__ddiv, x, y)
  ROUNDED(__frcp, x) ROUNDED(__fsqrt, x) ROUNDED(__drcp, x) ROUNDED(__dsqrt, x) E(__frsqrt_rn, x)
  ROUNDED(__fmaf, x, y, z) ROUNDED(__fma, x, y, z) ROUNDED(__double2float, x)
  ROUNDED(__float2int, x) ROUNDED(__float2uint, x) ROUNDED(__float2ll, x) ROUNDED(__float2ull, x)
  ROUNDED(__double2int, x) ROUNDED(__double2uint, x) ROUNDED(__double2ll, x) ROUNDED(__double2ull, x)
  ROUNDED(__int2float, a) ROUNDED(__uint2float, a) ROUNDED(__ll2float, p) ROUNDED(__ull2float, p)
  ROUNDED(__ll2double, p) ROUNDED(__ull2double, p) E(__saturatef, x) E(__hiloint2double, a, p)
  BOTH(E, fmin, x, y) BOTH(E, fmax, x, y) BOTH(E, fdim, x, y) BOTH(E, fmod, x, y) BOTH(E, remainder, x, y)
  BOTH(E, rint, x) BOTH(E, round, x) BOTH(E, trunc, x) BOTH(E, ceil, x) BOTH(E, floor, x) BOTH(E, nearbyint, x)
  BOTH(E, lrint, x) BOTH(E, llround, x) BOTH(E, ilogb, x) BOTH(E, logb, x) BOTH(E, sqrt, x)
  BOTH(E, fma, x, y, z) BOTH(E, ldexp, x, (int)(a % 400) - 200) BOTH(E, nextafter, x, y)
  E(min, (float)x, (float)y) E(max, x, (float)y) E(isnan, x) E(isinf, (float)x) E(isfinite, x) E(abs, (float)x)
}

__device__ __noinline__ void approximations(Table &table, double x, double y, float small) {
  BOTH(A, sinpi, x) BOTH(A, cospi, x) BOTH(A, rsqrt, x) BOTH(A, rcbrt, x) BOTH(A, exp10, x)
  BOTH(A, erfinv, x) BOTH(A, erfcinv, x) BOTH(A, erfcx, x) BOTH(A, normcdf, x) BOTH(A, normcdfinv, x)
  BOTH(A, erfinv, small) BOTH(A, erfcinv, small) BOTH(A, normcdfinv, small)
  BOTH(A, cyl_bessel_i0, x) BOTH(A, cyl_bessel_i1, x) BOTH(A, rhypot, x, y) A(powf, x, y) A(pow, x, y)
  BOTH(A, norm3d, x, y, small) BOTH(A, rnorm3d, x, y, small) BOTH(A, norm4d, x, y, 1, 2) BOTH(A, rnorm4d, x, y, 1, 2)
  BOTH(A, sin, x) BOTH(A, tanh, x) BOTH(A, log1p, x) BOTH(A, atan2, x, y) BOTH(A, tgamma, small)
  A(__expf, small) A(__exp10f, small) A(__logf, small) A(__log2f, small) A(__log10f, small)
  A(__sinf, small) A(__cosf, small) A(__tanf, small) A(__powf, small, 2) A(__fdividef, small, y)
}

#define TESTS(name) E(__h##name, x, y) E(__h##name##u, x, y) E(__h##name##2, p, q) E(__hb##name##u2, p, q) E(__h##name##2_mask, p, q)
#define WHOLE(name, integer, from) ROUNDED(__##name##2##integer, x) ROUNDED(__##integer##2##name, from)
#define NARROW(H, name)                                                                             \
  __device__ __noinline__ void name##s(Table &table, double u, double v, double w, unsigned a, u64 wide) { \
    H x = u, y = v, z = w;                                                                          \
    H##2 p(x, z), q(y, x);                                                                          \
    E(__double2##name, u) ROUNDED(__float2##name, u) E(__##name##2float, __ushort_as_##name(a))     \
    WHOLE(name, short, a) WHOLE(name, ushort, a) WHOLE(name, int, a) WHOLE(name, uint, a)           \
    WHOLE(name, ll, wide) WHOLE(name, ull, wide) E(__##name##2char_rz, x) E(__##name##2uchar_rz, x) \
    E(__hadd, x, y) E(__hsub_sat, x, y) E(__hmul, x, y) E(__hadd2_sat, p, q) E(__hmul2_rn, p, q)    \
    E(__hfma, x, y, z) E(__hfma_sat, x, y, z) E(__hfma_relu, x, y, z) E(__hcmadd, p, q, p)          \
    E(__hmin, x, y) E(__hmax, x, y) E(__hmin_nan, x, y) E(__hmax2_nan, p, q) E(__hneg, x) E(__habs, x) \
    E(hceil, x) E(hfloor, x) E(hrint, x) E(htrunc, x) E(__hisinf, x) E(__hisnan, x) E(__hdiv, x, y) \
    TESTS(eq) TESTS(ne) TESTS(lt) TESTS(ge) E(bits, p != q) E(bits, (bool)x) E(__lowhigh2highlow, p) \
  }
NARROW(half, half)
NARROW(nv_bfloat16, bfloat16)

// The first 256 threads take all pairs of edges, and the next 256 an edge and a random value.
__global__ void k(const u64 *random, u64 *results, char *names) {
  unsigned t = blockIdx.x * blockDim.x + threadIdx.x, words[3];
  double x[3];
  for (int i = 0; i < 3; i++) {
    u64 r = random[3 * t + i];
    unsigned edge = (i == 2 ? r : t >> 4 * i) % 16;
    bool at_edge = t < 256 || (t < 512 && i == t / 16 % 2);
    words[i] = at_edge ? WORDS[edge] : r;
    x[i] = at_edge ? REALS[edge] : ldexp((double)(i64)r, (int)(r % 24) - 72);
  }
  u64 p = (u64)words[0] << 32 | words[1], q = (u64)words[2] << 32 | words[0];
  Table table = {results + t, names};
  integers(table, words[0], words[1], words[2], p, q);
  lanes(table, words[0], words[1], words[2]);
  reals(table, x[0], x[1], x[2], words[0], p);
  approximations(table, x[0], x[1], ((int)(random[3 * t] % 4096) - 2047.5f) / 2048);
  halfs(table, x[0], x[1], x[2], words[0], p);
  bfloat16s(table, x[0], x[1], x[2], words[0], p);
}
