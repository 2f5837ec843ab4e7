// A program of two files on the library in include/. The recordings beside it are its runs with
// the arguments `argument`, `constant`, `sum` and `race`.
#include <loom/each.hpp>

void smooth(loom::Array<double> line, loom::Array<double> out, char way);

int main(int, char **argv) {
  loom::Array<double> line("line", 70), out("out", 64);
  loom::each(70, LOOM_LAMBDA(int i) { line(i) = 1 + i / 8.0; });
  if (*argv[1] == 'r')
    loom::each(32, LOOM_LAMBDA(int i) { out(i) = line(i), line(i) = out(31 - i) * 0 + 1; });
  else
    smooth(line, out, *argv[1]);
  return cudaDeviceSynchronize();
}
