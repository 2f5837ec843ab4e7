// Prints how often each letter occurs in a text, in either case.
#include <cstdio>
#include <cstring>

#define LETTERS 26

static const char text[] =
    "The quick brown fox jumps over the lazy dog. Pack my box with five dozen liquor jugs. "
    "Zebras vex the jolly wizard, who quickly packs a bag of gems. "
    "Sphinx of black quartz, judge my vow! Amazingly few discotheques provide jukeboxes.";

__device__ unsigned counts[LETTERS];

__device__ int letter_index(char c) {
  if (c >= 'a' && c <= 'z') return c - 'a';
  if (c >= 'A' && c < 'Z') return c - 'A';
  return -1;
}

__global__ void count_letters(const char *chars, int length) {
  __shared__ unsigned local[LETTERS];
  if (threadIdx.x < LETTERS) local[threadIdx.x] = 0;
  __syncthreads();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    int letter = letter_index(chars[i]);
    if (letter >= 0) atomicAdd(&local[letter], 1);
  }
  __syncthreads();

  if (threadIdx.x < LETTERS) atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

int main() {
  const int length = strlen(text);
  char *chars;
  cudaMalloc(&chars, length);
  cudaMemcpy(chars, text, length, cudaMemcpyHostToDevice);

  count_letters<<<2, 64>>>(chars, length);

  unsigned result[LETTERS];
  cudaMemcpyFromSymbol(result, counts, sizeof result);
  for (int i = 0; i < LETTERS; i++) printf("%c %u\n", 'a' + i, result[i]);
  cudaFree(chars);
}
