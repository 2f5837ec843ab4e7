// The same miscompile, behind all that a launch can hold and that braces cannot initialize.
// cureduce: __constant__ offsets = {0.5, -2}; row = {1.5, 2.5, 4}; apply<<<dim3(1, 2), 2>>>({row + 1, -0x80000000}, {row, row + 2}, out(4))
__device__ unsigned char weight[16] = {8, 3, 1};
__constant__ float offsets[2];

class Functor {
  const float *row;
  int least;

public:
  __device__ float operator()(int at) const { return row[at] + (least < -5); }
};

struct Cell {
  short mark;
  float value;
};

__global__ void apply(Functor functor, const float **table, Cell *cells) {
  int sum = 0;
#pragma unroll 4
  for (int j = 6; j > 0; j--) sum += weight[(unsigned)j % 3u];
  const int at = threadIdx.x;
  cells[2 * blockIdx.y + at] = {7, sum + functor(at) * *table[at] + offsets[at]};
}
