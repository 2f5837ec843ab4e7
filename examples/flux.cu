// Fluxes of the 1-D Euler equations through each face of a duct, traced back along the flow. The
// right end is an outlet. On an H100 it is right with CUDA 12.2 and wrong with 13.0.
//
// cureduce: duct::face_fluxes<<<2, 32>>>(random(64, 0.5, 1.5), random(64, -3, 3), random(64, 6, 9), out(192), {1.4, 0.9, 0.8}, 63)

namespace duct {

constexpr int kSubsteps = 4;

struct Gas {
  double gamma;
  double courant;
  double outlet_pressure;
};

struct State {
  double density, velocity, pressure;
};

struct Flux {
  double mass, momentum, energy;
};

__device__ int inside(int cell, int last) { return max(min(cell, last), 0); }

__device__ State load(const double *density, const double *momentum, const double *energy, int cell,
                      const Gas &gas) {
  State state;
  state.density = density[cell];
  state.velocity = momentum[cell] / state.density;
  const double kinetic = 0.5 * momentum[cell] * state.velocity;
  state.pressure = fmax((gas.gamma - 1) * (energy[cell] - kinetic), 0.01);
  return state;
}

__device__ Flux physical_flux(const State &state, const Gas &gas) {
  const double mass = state.density * state.velocity;
  const double enthalpy = gas.gamma / (gas.gamma - 1) * state.pressure + 0.5 * mass * state.velocity;
  return {mass, mass * state.velocity + state.pressure, enthalpy * state.velocity};
}

__global__ void face_fluxes(const double *density, const double *momentum, const double *energy,
                            double *fluxes, Gas gas, int last) {
  const int face = blockIdx.x * blockDim.x + threadIdx.x;
  if (face > last) return;
  const double reach = gas.courant * momentum[face] / density[face];

  Flux sum = {0, 0, 0};
  for (int step = 0; step < kSubsteps; step++) {
    const double departure = face + 0.5 - reach * (step + 0.5) / kSubsteps;
    State state = load(density, momentum, energy, inside((int)floor(departure), last), gas);
    const bool at_outlet = inside((int)ceil(departure), last) == last;
    state.pressure = at_outlet ? gas.outlet_pressure : state.pressure;
    const Flux flux = physical_flux(state, gas);
    sum.mass += flux.mass;
    sum.momentum += flux.momentum;
    sum.energy += flux.energy;
  }

  fluxes[3 * face] = sum.mass / kSubsteps;
  fluxes[3 * face + 1] = sum.momentum / kSubsteps;
  fluxes[3 * face + 2] = sum.energy / kSubsteps;
}

} // namespace duct
