// CONFIDENTIAL: a comment that must stay at home. </code><script>document.title = 'injected'</script>
// CUDA 13.0's NVVM miscompiles the loop.
// cureduce: secret_filter<<<1, 2>>>(zeros(2), zeros(2))
#include "parts/weights.h"

__device__ int doomed_helper(int value) { return 3 * value + 1; }

__global__ void secret_filter(unsigned *secret_total, int *doomed_output) {
  int secret_sum = 0; /* CONFIDENTIAL too */
#pragma unroll 4
  for (int j = SECRET_LAST; j > 0; j--) secret_sum += secret_weight[(unsigned)j % 3u];
  secret_total[threadIdx.x] = secret_sum;
  doomed_output[threadIdx.x] = doomed_helper(threadIdx.x);
}
