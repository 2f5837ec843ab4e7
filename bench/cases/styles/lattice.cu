// Heavy macros: a lattice Boltzmann step whose periodic wrap is off by one along y. The verdict is
// `out-of-bounds`.
// cureduce: lbm_step<<<dim3(2, 2), dim3(8, 8)>>>(random(Q * NX * NY, 0.1, 0.12), out(Q * NX * NY), 1.2)
#ifndef NX
#define NX 16
#endif
#define NY NX
#define Q 9
#ifdef USE_DOUBLE
#define REAL double
#define C(x) x
#else
#define REAL float
#define C(x) x##f
#endif
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(64) lbm_##name
#define GLOBAL_ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define AT(q, x, y) (((q) * NY + (y)) * NX + (x))
#define WRAP_X(x) (((x) + NX) % NX)
#define WRAP_Y(y) ((y) < 0 ? NY - 1 : (y) > NY ? 0 : (y))
#define SQUARE(v) ((v) * (v))
#define DIRECTIONS(F)                                                                              \
  F(0, 0, 0, C(0.444444))                                                                          \
  F(1, 1, 0, C(0.111111)) F(2, 0, 1, C(0.111111)) F(3, -1, 0, C(0.111111)) F(4, 0, -1, C(0.111111)) \
  F(5, 1, 1, C(0.027778)) F(6, -1, 1, C(0.027778)) F(7, -1, -1, C(0.027778)) F(8, 1, -1, C(0.027778))
#define BEGIN_CELL {
#define END_CELL }
#define UNLESS(condition) if (!(condition))

KERNEL(step)(const REAL *__restrict__ from, REAL *__restrict__ to, REAL omega) {
  const int x = GLOBAL_ID(x), y = GLOBAL_ID(y);
  UNLESS(x < NX && y < NY) return;
  BEGIN_CELL
#define STREAM(q, dx, dy, w) REAL f##q = from[AT(q, WRAP_X(x - (dx)), WRAP_Y(y - (dy)))];
  DIRECTIONS(STREAM)
#undef STREAM
  REAL rho = 0, ux = 0, uy = 0;
#define GATHER(q, dx, dy, w) rho += f##q; ux += (dx) * f##q; uy += (dy) * f##q;
  DIRECTIONS(GATHER)
  ux /= rho;
  uy /= rho;
#define ALONG(dx, dy) (C(3.0) * ((dx) * ux + (dy) * uy))
#define RELAX(q, dx, dy, w)                                                                        \
  to[AT(q, x, y)] = f##q + omega * (w * rho * (1 + ALONG(dx, dy) + C(0.5) * SQUARE(ALONG(dx, dy)) - \
                                               C(1.5) * (SQUARE(ux) + SQUARE(uy))) - f##q);
  DIRECTIONS(RELAX)
  END_CELL
}
