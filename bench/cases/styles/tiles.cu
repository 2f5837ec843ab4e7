// Templates and shared memory: a tiled matrix product that lacks the barrier after each tile. The
// verdict is `race`.
// cureduce: blas::multiply<float, blas::Tiling<8, 2>, blas::Relu><<<dim3(2, 2), dim3(8, 4)>>>({random(512), 16, 32}, {random(512), 32, 16}, {out(256), 16, 16}, {0.5})
namespace blas {

template <int Edge, int RowsEach> struct Tiling {
  static constexpr int edge = Edge, rows_each = RowsEach;
  static_assert(Edge % RowsEach == 0, "rows must divide the tile");
};

template <class T> struct Matrix {
  T *data;
  int rows, columns;
  __device__ bool has(int row, int column) const { return row < rows && column < columns; }
  __device__ T &operator()(int row, int column) const { return data[row * columns + column]; }
  __device__ T padded(int row, int column) const { return has(row, column) ? (*this)(row, column) : T(0); }
};

template <class T, int N> struct Registers {
  T value[N] = {};
  template <class F> __device__ void each(F visit) {
#pragma unroll
    for (int i = 0; i < N; i++) visit(i, value[i]);
  }
};

struct Identity {
  template <class T> __device__ T operator()(T x) const { return x; }
};

struct Relu {
  float bias;
  template <class T> __device__ T operator()(T x) const { return x + bias > 0 ? x + bias : T(0); }
};

template <class T, class Shape> struct Stage {
  T cell[Shape::edge][Shape::edge + 1];
  __device__ void fill(const Matrix<T> &from, int top, int left) {
    for (int i = 0; i < Shape::rows_each; i++) {
      const int row = threadIdx.y * Shape::rows_each + i;
      cell[row][threadIdx.x] = from.padded(top + row, left + threadIdx.x);
    }
  }
};

template <class T, class Shape, class Epilogue = Identity>
__global__ void multiply(Matrix<T> a, Matrix<T> b, Matrix<T> c, Epilogue finish) {
  __shared__ Stage<T, Shape> left, right;
  const int top = blockIdx.y * Shape::edge, column = blockIdx.x * Shape::edge + threadIdx.x;
  Registers<T, Shape::rows_each> sums;
  for (int depth = 0; depth < a.columns; depth += Shape::edge) {
    left.fill(a, top, depth);
    right.fill(b, depth, blockIdx.x * Shape::edge);
    __syncthreads();
    sums.each([&](int i, T &sum) {
      for (int k = 0; k < Shape::edge; k++)
        sum += left.cell[threadIdx.y * Shape::rows_each + i][k] * right.cell[k][threadIdx.x];
    });
  }
  sums.each([&](int i, T &sum) {
    const int row = top + threadIdx.y * Shape::rows_each + i;
    if (c.has(row, column)) c(row, column) = finish(sum);
  });
}

} // namespace blas
