// Smooths the density along each row of a grid with a periodic three-tap filter, limits the result,
// and reports how much mass each cell gained. CUDA 13.0 miscompiles it; with -G it is right.
//
// cureduce: flow::smooth<double><<<2, 32>>>({random(70, 1, 2), 70}, out(64), out(64), {0.5, 0.25, 4}, 64)

#define CELL (blockIdx.x * blockDim.x + threadIdx.x)
#define INLINE __device__ __forceinline__

typedef unsigned char weight_t;

namespace flow {

constexpr int kWindow = 7;
constexpr unsigned kPeriod = 3;

__device__ const weight_t taps[16] = {8, 3, 1};

template <typename Real> struct Row {
  const Real *density;
  int length;

  INLINE Real at(int cell) const { return density[cell < length ? cell : length - 1]; }
};

template <typename Real> struct Limits {
  Real blend;
  Real floor;
  Real ceiling;
};

template <typename Real> INLINE Real clamp(Real value, Real low, Real high) {
  return value < low ? low : value > high ? high : value;
}

template <typename Real> INLINE Real minmod(Real left, Real right) {
  if (left * right <= 0) return 0;
  return fabs(left) < fabs(right) ? left : right;
}

INLINE int total_weight() {
  int total = 0;
  for (int k = 0; k < kWindow; k++) total += taps[k % kPeriod];
  return total;
}

template <typename Real> INLINE Real weighted_mean(const Real (&window)[kWindow]) {
  Real sum = 0;
#pragma unroll 4
  for (int k = kWindow - 1; k >= 0; k--) sum += taps[(unsigned)k % kPeriod] * window[k];
  return sum / total_weight();
}

template <typename Real> INLINE Real steepness(const Real (&window)[kWindow]) {
  const int middle = kWindow / 2;
  const Real behind = window[middle] - window[middle - 1];
  const Real ahead = window[middle + 1] - window[middle];
  return fabs(minmod(behind, ahead));
}

template <typename Real>
__global__ void smooth(Row<Real> row, Real *smoothed, Real *gained, Limits<Real> limits, int cells) {
  const int cell = CELL;
  if (cell >= cells) return;

  Real window[kWindow];
  for (int k = 0; k < kWindow; k++) window[k] = row.at(cell + k);

  // Steep fronts are smoothed less, so that shocks stay sharp.
  const Real own = window[kWindow / 2];
  const Real blend = limits.blend / (1 + steepness(window));
  const Real mixed = (1 - blend) * own + blend * weighted_mean(window);

  smoothed[cell] = clamp(mixed, limits.floor, limits.ceiling);
  gained[cell] = smoothed[cell] - own;
}

} // namespace flow
