// Each call mixes types, so nvcc makes it in double. NVRTC on its own would use float, or refuse.
// cureduce: k<<<1, 8>>>(random(8, 0.5, 3), out(56), 16777217)
__global__ void k(const float *x, double *o, int n) {
  float v = x[threadIdx.x];
  o += 7 * threadIdx.x;
  o[0] = fmax(v, n);
  o[1] = atan2(v, 3);
  o[2] = fma(v, v, n);
  o[3] = hypot(2, v);
  o[4] = sqrt(n);
  o[5] = signbit(-1.0 * v);
  o[6] = sizeof isnan(v) + sizeof jn(2, v) + sizeof rhypot(v, v);
}
