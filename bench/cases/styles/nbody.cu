// Floating point: a leapfrog step of a few bodies. The energy is a difference of large terms, so
// fusing multiplies changes it far beyond the tolerance. The verdict is `rounding`.
// cureduce: step<<<2, 32>>>(random(64, 1, 2), random(64, -0.1, 0.1), out(64), {0.01, 0.05, 6.674}, 64)
struct Settings {
  float dt, softening, gravity;
};

__device__ inline float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ inline float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline float3 operator*(float3 a, float k) { return {a.x * k, a.y * k, a.z * k}; }
__device__ inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline float3 place(float4 body) { return {body.x, body.y, body.z}; }

__device__ float3 pull(float4 on, float4 from, const Settings &settings, float &potential) {
  const float3 apart = place(from) - place(on);
  const float squared = dot(apart, apart) + settings.softening * settings.softening;
  const float inverse = 1.0f / sqrtf(squared);
  potential -= settings.gravity * on.w * from.w * inverse;
  return apart * (settings.gravity * from.w * inverse * inverse * inverse);
}

__global__ void step(const float4 *bodies, float3 *velocities, float *drift, Settings settings, int n) {
  __shared__ float4 tile[32];
  const int me = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 body = bodies[me];
  float3 acceleration = {0, 0, 0};
  float potential = 0;
  for (int first = 0; first < n; first += blockDim.x) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 4
    for (int other = 0; other < blockDim.x; other++)
      if (first + other != me) acceleration = acceleration + pull(body, tile[other], settings, potential);
    __syncthreads();
  }
  const float3 before = velocities[me];
  const float3 after = before + acceleration * settings.dt;
  velocities[me] = after;
  const float gained = 0.5f * body.w * (dot(after, after) - dot(before, before));
  const float work = body.w * dot(acceleration, before + after) * 0.5f * settings.dt;
  drift[me] = (gained - work) / fabsf(potential);
}
