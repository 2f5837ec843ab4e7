#define RADIUS 2
typedef struct { float gain; int width; } Settings;
constant float weights[5] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};

float weigh(__global const float *image, int at, int offset) {
  return image[clamp(at + offset, 0, 255)] * weights[offset + RADIUS];
}

__kernel void blur(__global const float *image, global float4 *out, __local float *tile, Settings s) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; k++) sum += weigh(image, i, k);
  tile[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < s.width) out[i] = (float4)(native_rsqrt(tile[0]) * s.gain);
}
