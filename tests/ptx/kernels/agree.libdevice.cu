// Each function against its inverse or an identity, large arguments included.
// cureduce: k<<<1, 32>>>(random(32, 0.1, 0.9))
template <class T> __device__ void check(T x, T tolerance) {
  const T big = x * T(1e12), one = 1;
  const T ones[] = {asin(sin(x)) / x,        acos(cos(x + one)) / (x + one), atan(tan(x)) / x,
                    log(exp(x)) / x,         log2(exp2(x)) / x,      log1p(expm1(x)) / x,
                    asinh(sinh(x)) / x,      atanh(tanh(x)) / x,     pow(cbrt(x), T(3)) / x,
                    erf(x) + erfc(x),        erfinv(erf(x)) / x,     tgamma(x + one) / tgamma(x) / x,
                    exp(lgamma(x)) / tgamma(x), rsqrt(x) * sqrt(x),  hypot(sin(big), cos(big)),
                    sin(2 * big) - 2 * sin(big) * cos(big) + one,    fmod(x + 6, T(2)) / x,
                    ldexp(x, 40) / x / T(1ll << 40), atan2(x, x) * T(1.2732395447351627)};
  for (T value : ones) assert(fabs(value - one) < tolerance);
}
__global__ void k(const double *in) {
  check<double>(in[threadIdx.x], 1e-13);
  check<float>(in[threadIdx.x], 2e-5f);
  float x = in[threadIdx.x];
  assert(fabsf(__logf(__expf(x)) - x) < 1e-5f && fabsf(__fdividef(__sinf(x), sinf(x)) - 1) < 1e-4f);
}
