// Marks the pixels of an RGB image whose brightness reaches a level.
#include <cstdint>
#include <vector>

struct Pixel {
  uint8_t r, g, b;
};

__host__ __device__ inline int brightness(Pixel p) { return (77 * p.r + 150 * p.g + 29 * p.b) >> 8; }

__global__ void threshold(const Pixel *image, uint8_t *mask, int width, int height, int level) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int at = y * width + x;
  mask[at] = brightness(image[at]) > level ? 1 : 0;
}

template <class T> struct DeviceArray {
  T *ptr = nullptr;
  size_t bytes;
  explicit DeviceArray(size_t n) : bytes(n * sizeof(T)) { cudaMalloc(&ptr, bytes); }
  ~DeviceArray() { cudaFree(ptr); }
  void upload(const std::vector<T> &v) { cudaMemcpy(ptr, v.data(), bytes, cudaMemcpyHostToDevice); }
  void download(std::vector<T> &v) { cudaMemcpy(v.data(), ptr, bytes, cudaMemcpyDeviceToHost); }
};

int main() {
  const int width = 60, height = 40, level = 128;
  std::vector<Pixel> image(width * height);
  uint32_t seed = 12345;
  for (Pixel &p : image) {
    seed = seed * 1664525u + 1013904223u;
    p = {uint8_t(seed >> 24), uint8_t(seed >> 16), uint8_t(seed >> 8)};
  }

  DeviceArray<Pixel> d_image(image.size());
  DeviceArray<uint8_t> d_mask(image.size());
  d_image.upload(image);
  const dim3 block(16, 16), grid((width + 15) / 16, (height + 15) / 16);
  threshold<<<grid, block>>>(d_image.ptr, d_mask.ptr, width, height, level);
  std::vector<uint8_t> mask(image.size());
  d_mask.download(mask);

  std::vector<uint8_t> golden(image.size());
  for (size_t i = 0; i < image.size(); i++) golden[i] = brightness(image[i]) >= level;
  return mask == golden ? 0 : 1;
}
