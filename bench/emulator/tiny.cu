// The fixed costs: what most candidates of a reduction look like.
// cureduce: tiny<<<1, 1>>>(random(8192), zeros(1024))
__global__ void tiny(const unsigned *in, unsigned *out) {
  long long a = (int)in[0], b = (int)in[1], s = 0;
  for (int j = 0; j < 4; j++) s += a - b;
  out[0] = (unsigned)s * 33u + (unsigned)(s >> 32);
}
