// cureduce: k<<<1, 1>>>(out(1))
struct Cell { char tag; double value; int id; };
__global__ void k(Cell *out) {
  Cell c;
  c.tag = 1, c.value = 2;
  *out = c; // here
}
