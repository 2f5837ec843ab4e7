// A header that is not among a case's sources, and must be rewritten and checked all the same.
template <class T> __device__ bool grows(T x) {
  __shared__ T copy;
  copy = x;
  return copy + 1 > copy;
}
