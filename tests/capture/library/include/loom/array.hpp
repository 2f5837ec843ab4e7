// Arrays on the device, each behind a header in its allocation, and owned on the host.
#pragma once
#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#define LOOM_FUNCTION __host__ __device__ inline

namespace loom {

enum class Layout : unsigned char { dense, strided };

template <class T> struct Traits {
  using value_type = std::remove_cv_t<T>;
  using reference = std::add_lvalue_reference_t<T>;
};

template <Layout L> struct Mapping {
  std::size_t extent = 0;
  Layout layout = L;
  LOOM_FUNCTION std::size_t offset(std::size_t i) const { return i; }
};

template <class T> class Array : public Traits<T>, Mapping<Layout::dense> {
  struct Header {
    char label[20];
  };
  bool owned = true;
  std::string *label = nullptr;
  T *data = nullptr;

public:
  Array(const char *name, std::size_t count) : label(new std::string(name)) {
    char *block;
    cudaMalloc(&block, 32 + count * sizeof(T) + 3);
    cudaMemset(block, 0, 32 + count * sizeof(T) + 3);
    cudaMemcpy(block, label->c_str(), std::min(label->size(), sizeof(Header)), cudaMemcpyDefault);
    data = reinterpret_cast<T *>(block + 32);
    extent = count;
  }
  LOOM_FUNCTION Array(const Array &other)
      : Mapping(other), owned(false), label(other.label), data(other.data) {}

  template <class I>
  LOOM_FUNCTION std::enable_if_t<std::is_integral_v<I>, typename Traits<T>::reference>
  operator()(I i) const {
    return data[offset(i)];
  }
};

} // namespace loom
