// Computes the check digit of seven-digit article numbers, and prints a hash of them all.
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int kDigits = 7;
constexpr int kArticles = 512;

// The weights repeat every three digits. The table is padded to 16 bytes.
__device__ const unsigned char kWeights[16] = {7, 3, 1};

__global__ void splitDigits(const unsigned *numbers, unsigned char *digits, int count) {
  const int article = blockIdx.x * blockDim.x + threadIdx.x;
  if (article >= count) return;
  unsigned rest = numbers[article];
  for (int d = 0; d < kDigits; ++d) {
    digits[article * kDigits + d] = rest % 10;
    rest /= 10;
  }
}

__global__ void checkDigits(const unsigned char *digits, unsigned *checks, int count) {
  const int article = blockIdx.x * blockDim.x + threadIdx.x;
  if (article >= count) return;
  unsigned sum = 0;
#pragma unroll 4
  for (int d = kDigits - 1; d >= 0; d--) sum += digits[article * kDigits + d] * kWeights[(unsigned)d % 3u];
  checks[article] = sum % 10;
}

static uint32_t fnv1a(const std::vector<unsigned> &values) {
  uint32_t hash = 2166136261u;
  for (unsigned value : values) hash = (hash ^ value) * 16777619u;
  return hash;
}

int main() {
  std::vector<unsigned> numbers(kArticles), checks(kArticles);
  for (int i = 0; i < kArticles; ++i) numbers[i] = 1234567u + 15485u * i;

  const size_t bytes = kArticles * sizeof(unsigned);
  unsigned *dNumbers = nullptr, *dChecks = nullptr;
  unsigned char *dDigits = nullptr;
  cudaMalloc(&dNumbers, bytes);
  cudaMalloc(&dChecks, bytes);
  cudaMalloc(&dDigits, kArticles * kDigits);
  cudaMemcpy(dNumbers, numbers.data(), bytes, cudaMemcpyHostToDevice);

  splitDigits<<<kArticles / 64, 64>>>(dNumbers, dDigits, kArticles);
  checkDigits<<<kArticles / 64, 64>>>(dDigits, dChecks, kArticles);
  cudaMemcpy(checks.data(), dChecks, bytes, cudaMemcpyDeviceToHost);

  std::printf("checksum %08x\n", fnv1a(checks));
  cudaFree(dNumbers);
  cudaFree(dChecks);
  cudaFree(dDigits);
}
