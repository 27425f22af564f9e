// Typed arrays in device memory, for an op's own data.
#pragma once

#include <span>

#include "ops/fill.hpp"
#include "runtime/stream_pool.hpp"
#include "runtime/transfer.hpp"

namespace clstream::core {

// For a kernel that takes no offset.
inline cl_mem buffer_starting_at(const void* pointer) {
  const Region region = locate(pointer, 0, "the pointer");
  if (region.offset != 0) fail(CLSTREAM_INTERNAL_ERROR, "the pointer {} is inside its allocation", pointer);
  return region.buffer()();
}

// It borrows its elements. As a kernel's argument, it must begin where its allocation does.
template <class T>
class Span {
public:
  Span() = default;
  Span(T* data, size_t size) : data_(data), size_(size) {}

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Span subspan(size_t first, size_t count) const { return {data_ + first, count}; }
  [[nodiscard]] cl_mem whole_buffer() const { return data_ != nullptr ? buffer_starting_at(data_) : nullptr; }

  void upload(const T* host, Stream& stream) const {
    if (size_ > 0) core::upload(stream, data_, host, size_ * sizeof(T));
  }
  void download(T* host, Stream& stream) const {
    if (size_ > 0) core::download(stream, host, data_, size_ * sizeof(T));
  }
  [[nodiscard]] std::vector<T> to_vector(Stream& stream) const {
    std::vector<T> host(size_);
    download(host.data(), stream);
    return host;
  }
  void zero(Stream& stream) const {
    if (size_ > 0) fill(stream, data_, 0, size_ * sizeof(T));
  }

private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

template <class T>
class Buffer : public Span<T> {
public:
  Buffer() = default;
  // The contents are undefined.
  Buffer(size_t size, Device& device)
      : Span<T>(static_cast<T*>(size > 0 ? allocate_memory(device, size * sizeof(T)) : nullptr), size) {}
  // Ready for use on any stream.
  Buffer(std::span<const T> host, Device& device) : Buffer(host.size(), device) {
    this->upload(host.data(), *OpenStream(device, "uploads"));
  }
  Buffer(Buffer&& other) noexcept : Span<T>(std::exchange<Span<T>>(other, {})) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap<Span<T>>(*this, other);
    return *this;
  }
  ~Buffer() { free_memory(this->data()); }

  // Its first elements, after it has grown if need be. Their contents are undefined.
  Span<T> room(size_t size, Device& device) {
    if (this->size() < size) {
      *this = {};
      *this = Buffer(with_headroom(size * sizeof(T)) / sizeof(T), device);
    }
    return this->subspan(0, size);
  }
};

template <class T>
Buffer(const std::vector<T>&, Device&) -> Buffer<T>;

}  // namespace clstream::core
