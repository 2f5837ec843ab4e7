// cureduce: k<<<1, 8>>>(iota(8), out(8), {{1, 2, 3}, 4.5})
struct Shape { __device__ virtual int area() const = 0; };
struct Square : Shape {
  int side;
  __device__ int area() const override { return side * side; }
};
struct Line : Shape { __device__ int area() const override { return 0; } };
struct Options { int weights[3]; double scale; };
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int twice(int n) { return 2 * n; }
__device__ __noinline__ int pick(Options options, int i) { return options.weights[i % 3]; }
__device__ __noinline__ int sum(const int *from, const int *to) { return from == to ? 0 : *from + sum(from + 1, to); }
__device__ int (*const table[])(int) = {fibonacci, twice};
__device__ int numbers[] = {10, 20, 30};
__device__ int *middle = &numbers[1];
__global__ void k(const int *in, int *out, const __grid_constant__ Options options) {
  int i = in[threadIdx.x], first[3] = {i, 1, 2}, second[2] = {4, 5};
  Square square;
  Line line;
  square.side = i;
  const Shape *shape = i % 2 ? (Shape *)&square : &line;
  assert(shape->area() == i % 2 * i * i);
  assert(table[i % 2](10) == (i % 2 ? 20 : 55));
  assert(pick(options, i) == i % 3 + 1 && sum(options.weights, options.weights + 3) == 6);
  assert(sum(first, first + 3) + sum(second, second + 2) == i + 12);
  assert(middle[-1] == 10 && __isGlobal(middle) && __isLocal(first) && !__isShared(in));
  if (i == 9) printf("%s %lld %c\n", "nine", 9LL, '9');
  asm volatile("{ .reg .b32 parity;\n"
               "targets: .branchtargets even, odd;\n"
               "and.b32 parity, %1, 1; brx.idx parity, targets;\n"
               "even: mov.b32 %0, 100; bra done;\n"
               "odd: mov.b32 %0, 200;\n"
               "done: }"
               : "=r"(out[i]) : "r"(i));
  assert(out[i] == 100 + i % 2 * 100);
}
