// clstream for C++20: owners, spans, exceptions and a variadic launch, over the C API. See clstream.h for the rules.
#pragma once

#include <clstream/clstream.h>

#include <array>
#include <clstream/element_types.hpp>
#include <complex>
#include <filesystem>
#include <memory>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace clstream {

class Error : public std::runtime_error {
public:
  Error(clstream_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] clstream_status status() const noexcept { return status_; }

private:
  clstream_status status_;
};

inline void check(clstream_status status) {
  if (status != CLSTREAM_OK) throw Error(status, clstream_last_error());
}

namespace detail {

template <auto release>
struct Release {
  void operator()(auto* handle) const noexcept { release(handle); }
};

template <class T, auto release>
using Owner = std::unique_ptr<T, Release<release>>;

// Calls a C function whose last parameter receives a T.
template <class T, class Function, class... Arguments>
T made_by(Function function, Arguments... arguments) {
  T result{};
  check(function(arguments..., &result));
  return result;
}

inline void require(bool holds, const char* problem, size_t one, size_t other) {
  if (!holds)
    throw Error(CLSTREAM_INVALID_ARGUMENT, problem + (": " + std::to_string(one) + " and " + std::to_string(other)));
}

template <class T>
size_t bytes_of(size_t count) {
  require(count <= size_t(-1) / sizeof(T), "the number of elements times their size overflows", count, sizeof(T));
  return count * sizeof(T);
}

inline int count_of(size_t size) {
  require(std::in_range<int>(size), "a list is longer than an int can count", size, ~0U / 2);
  return static_cast<int>(size);
}

}  // namespace detail

inline const clstream_device_info& device_info(clstream_device* device = nullptr) {
  return *detail::made_by<const clstream_device_info*>(clstream_device_describe, device);
}

// Borrows a stream. Left empty, it is the default stream.
class StreamView {
public:
  StreamView(clstream_stream* handle = nullptr) : handle_(handle) {}
  [[nodiscard]] clstream_stream* get() const noexcept { return handle_; }
  void sync() const { check(clstream_stream_sync(handle_)); }
  [[nodiscard]] bool idle() const { return detail::made_by<int>(clstream_stream_query, handle_) != 0; }
  // A copy of the function runs in the stream's order, on another thread. It must not throw or wait for a stream.
  template <class Function>
  void call(Function function) const {
    const auto run = [](void* copy) { (*static_cast<Function*>(copy))(); };
    const auto release = [](void* copy) { delete static_cast<Function*>(copy); };
    check(clstream_stream_call_and_release(handle_, run, new Function(std::move(function)), release));
  }

private:
  clstream_stream* handle_;
};

class Event {
public:
  Event() : handle_(detail::made_by<clstream_event*>(clstream_event_create)) {}
  [[nodiscard]] clstream_event* get() const noexcept { return handle_.get(); }

  void record(StreamView stream = {}) const { check(clstream_event_record(get(), stream.get())); }
  [[nodiscard]] bool done() const { return detail::made_by<int>(clstream_event_query, get()) != 0; }
  void sync() const { check(clstream_event_sync(get())); }
  // Both were recorded on timed streams.
  [[nodiscard]] double seconds_since(const Event& start) const {
    return detail::made_by<double>(clstream_event_elapsed, start.get(), get());
  }

private:
  detail::Owner<clstream_event, clstream_event_destroy> handle_;
};

class Stream {
public:
  explicit Stream(const std::string& name = "", int flags = 0, clstream_device* device = nullptr)
      : handle_(detail::made_by<clstream_stream*>(clstream_stream_create, device, name.c_str(), flags)) {}
  [[nodiscard]] clstream_stream* get() const noexcept { return handle_.get(); }
  operator StreamView() const noexcept { return get(); }

  void sync() const { check(clstream_stream_sync(get())); }
  [[nodiscard]] bool idle() const { return StreamView(get()).idle(); }
  void call(auto function) const { StreamView(get()).call(std::move(function)); }
  void wait(const Event& event) const { check(clstream_stream_wait(get(), event.get())); }

private:
  detail::Owner<clstream_stream, clstream_stream_destroy> handle_;
};

// `columns` columns of `rows` elements, whose starts are a pitch of elements apart on each side of a copy.
struct Rectangle {
  size_t rows, columns;
  size_t to_pitch = rows, from_pitch = rows;
};

// Borrows elements in device memory. Copies need equal sizes on both sides.
template <class T>
class Span {
public:
  using Value = std::remove_const_t<T>;

  Span() = default;
  Span(T* data, size_t size) : data_(data), size_(size) {}
  operator Span<const T>() const noexcept { return {data_, size_}; }

  [[nodiscard]] T* data() const noexcept { return data_; }
  [[nodiscard]] size_t size() const noexcept { return size_; }
  [[nodiscard]] Span subspan(size_t first, size_t count = std::dynamic_extent) const {
    if (count == std::dynamic_extent && first <= size_) count = size_ - first;
    detail::require(first <= size_ && count <= size_ - first, "a subspan's start and length overrun", first, count);
    return {data_ + first, count};
  }

  void upload(std::span<const Value> host, StreamView stream = {}) const {
    check(clstream_memory_upload(stream.get(), data_, host.data(), matching_bytes(host.size())));
  }
  void download(std::span<Value> host, StreamView stream = {}) const {
    check(clstream_memory_download(stream.get(), host.data(), data_, matching_bytes(host.size())));
  }
  [[nodiscard]] std::vector<Value> to_vector(StreamView stream = {}) const {
    std::vector<Value> host(size_);
    download(host, stream);
    return host;
  }
  void copy_from(Span<const T> source, StreamView stream = {}) const {
    check(clstream_memory_copy(stream.get(), data_, source.data(), matching_bytes(source.size())));
  }
  // These take a rectangle from the start of one side to the start of the other. Each side must hold it.
  void upload_2d(std::span<const Value> host, const Rectangle& part, StreamView stream = {}) const {
    copy_rectangle(clstream_memory_upload_2d, *this, host, part, stream);
  }
  void download_2d(std::span<Value> host, const Rectangle& part, StreamView stream = {}) const {
    copy_rectangle(clstream_memory_download_2d, host, *this, part, stream);
  }
  void copy_2d_from(Span<const T> source, const Rectangle& part, StreamView stream = {}) const {
    copy_rectangle(clstream_memory_copy_2d, *this, source, part, stream);
  }
  void zero(StreamView stream = {}) const { check(clstream_memory_fill(stream.get(), data_, 0, size_ * sizeof(T))); }

private:
  [[nodiscard]] size_t matching_bytes(size_t other_size) const {
    detail::require(size_ == other_size, "the two sides of a copy differ in their number of elements", size_,
                    other_size);
    return size_ * sizeof(T);
  }

  static void copy_rectangle(auto copy, const auto& to, const auto& from, const Rectangle& part, StreamView stream) {
    if (part.rows == 0 || part.columns == 0) return;
    for (const auto& [size, pitch] : {std::pair(to.size(), part.to_pitch), std::pair(from.size(), part.from_pitch)}) {
      detail::require(pitch >= part.rows, "a pitch is less than the rows", pitch, part.rows);
      detail::require(size >= part.rows && (size - part.rows) / pitch >= part.columns - 1,
                      "a side of a copy has too few elements for the columns", size, part.columns);
    }
    check(copy(stream.get(), to.data(), detail::bytes_of<T>(part.to_pitch), from.data(),
               detail::bytes_of<T>(part.from_pitch), part.rows * sizeof(T), part.columns));
  }

  T* data_ = nullptr;
  size_t size_ = 0;
};

// Owns device memory, and is a span of all of it.
template <class T>
class Buffer : public Span<T> {
public:
  static_assert(std::is_trivially_copyable_v<T>);

  Buffer() = default;
  // The contents are undefined.
  explicit Buffer(size_t size, clstream_device* device = nullptr)
      : Span<T>(static_cast<T*>(detail::made_by<void*>(clstream_memory_allocate, device, detail::bytes_of<T>(size))),
                size) {}
  // Ready for use on any stream.
  template <std::ranges::contiguous_range Range>
  explicit Buffer(const Range& host, clstream_device* device = nullptr) : Buffer(std::ranges::size(host), device) {
    const Stream stream("uploads", 0, device);
    this->upload(host, stream);
    stream.sync();
  }
  Buffer(Buffer&& other) noexcept : Span<T>(std::exchange<Span<T>>(other, {})) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap<Span<T>>(*this, other);
    return *this;
  }
  ~Buffer() { clstream_memory_free(this->data()); }
};

template <std::ranges::contiguous_range Range>
Buffer(const Range&, clstream_device* = nullptr) -> Buffer<std::ranges::range_value_t<Range>>;

// Owns pinned host memory, to and from which copies are asynchronous. The contents start undefined.
template <class T>
class Pinned {
public:
  static_assert(std::is_trivially_copyable_v<T>);

  explicit Pinned(size_t size, clstream_device* device = nullptr)
      : memory_(detail::made_by<void*>(clstream_pinned_allocate, device, detail::bytes_of<T>(size))), size_(size) {}
  [[nodiscard]] T* data() const noexcept { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] size_t size() const noexcept { return memory_ ? size_ : 0; }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  T& operator[](size_t index) const { return data()[index]; }

private:
  detail::Owner<void, clstream_pinned_free> memory_;
  size_t size_;
};

// While it lives, memory of the host's own counts as pinned. That memory must outlive it.
class Pin {
public:
  template <std::ranges::contiguous_range Range>
  explicit Pin(Range& host, clstream_device* device = nullptr) {
    const auto bytes = std::as_writable_bytes(std::span(host));
    check(clstream_host_pin(device, bytes.data(), bytes.size()));
    if (!bytes.empty()) memory_.reset(bytes.data());
  }

private:
  detail::Owner<void, clstream_host_unpin> memory_;
};

// Work-items, and optionally their number per group.
struct Grid : clstream_grid {
  Grid(size_t count, size_t group_size = 0) : clstream_grid{{count}, {group_size}} {}
  Grid(const clstream_grid& grid) : clstream_grid(grid) {}
};

// The argument for a local pointer.
template <class T>
struct Local {
  size_t size;
};

namespace detail {

template <class T>
clstream_argument to_argument(const T& value) {
  if constexpr (requires { value.subspan(0).to_vector(); }) {
    return to_argument(value.data());
  } else if constexpr (std::is_pointer_v<T>) {
    return typed<std::remove_pointer_t<T>>(clstream_argument_pointer(value));
  } else if constexpr (std::is_null_pointer_v<T>) {
    return clstream_argument_pointer(nullptr);
  } else if constexpr (std::is_integral_v<T>) {
    return {CLSTREAM_ARGUMENT_INTEGER, sizeof(T), nullptr, static_cast<long long>(value), 0};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {CLSTREAM_ARGUMENT_REAL, sizeof(T), nullptr, 0, static_cast<double>(value)};
  } else {
    static_assert(std::is_trivially_copyable_v<T>, "host containers cannot be kernel arguments: copy them to a Buffer");
    return clstream_argument_bytes(&value, sizeof(T));
  }
}

template <class T>
clstream_argument to_argument(const Local<T>& local) {
  return typed<T>(clstream_argument_local(bytes_of<T>(local.size)));
}

inline std::vector<const char*> c_list(const std::vector<std::string>& texts) {
  std::vector<const char*> list(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) list[i] = texts[i].c_str();
  return list;
}

}  // namespace detail

// Arguments are buffers, spans, device pointers, Local<T> and plain values. A void* suits any pointer parameter.
class Kernel {
public:
  explicit Kernel(clstream_kernel* handle) : handle_(handle) {}
  [[nodiscard]] clstream_kernel* get() const noexcept { return handle_; }

  template <class... Arguments>
  void launch(StreamView stream, Grid grid, const Arguments&... arguments) const {
    const std::array<clstream_argument, sizeof...(Arguments)> list{detail::to_argument(arguments)...};
    check(clstream_kernel_launch(stream.get(), handle_, grid, list.data(), static_cast<int>(list.size())));
  }
  // On the default stream.
  template <class... Arguments>
  void operator()(Grid grid, const Arguments&... arguments) const {
    launch({}, grid, arguments...);
  }

private:
  clstream_kernel* handle_;
};

struct BuildOptions {
  std::vector<std::string> defines{};  // "NAME" or "NAME=value"
  std::vector<std::string> include_folders{};
  clstream_device* device = nullptr;
};

class Program {
public:
  static Program from_source(const std::string& source, const BuildOptions& options = {}) {
    return {clstream_program_from_source, source.c_str(), options};
  }
  static Program from_file(const std::filesystem::path& path, const BuildOptions& options = {}) {
    return {clstream_program_from_file, path.c_str(), options};
  }
  [[nodiscard]] clstream_program* get() const noexcept { return handle_; }
  [[nodiscard]] Kernel kernel(const std::string& name) const {
    return Kernel(detail::made_by<clstream_kernel*>(clstream_program_kernel, handle_, name.c_str()));
  }

private:
  Program(decltype(clstream_program_from_file) build, const char* text, const BuildOptions& options)
      : handle_(detail::made_by<clstream_program*>(build, options.device, text, detail::c_list(options.defines).data(),
                                                   detail::c_list(options.include_folders).data())) {}

  clstream_program* handle_;
};

// The operands of C += alpha A B, on which any number of lists can be run. No list reaches past the spans: see
// clstream_batch_multiply_within.
template <BatchElement T>
struct Batch {
  Span<const T> a, b;
  Span<T> c;
  T alpha = 1;
  int flags = 0;  // CLSTREAM_BATCH_ values

  // One shape, with the entries on the device or on the host.
  void multiply(int m, int n, int k, Span<const clstream_offsets> entries, StreamView stream = {}) const {
    check(clstream_batch_multiply_within(stream.get(), type_of<T>, flags, m, n, k, scalar(), a.data(), b.data(),
                                         c.data(), entries.data(), detail::count_of(entries.size()), sizes().data()));
  }
  void multiply(int m, int n, int k, std::span<const clstream_offsets> entries, StreamView stream = {}) const {
    multiply(m, n, k, Span(entries.data(), entries.size()), stream);
  }
  void multiply(std::span<const clstream_task> tasks, StreamView stream = {}) const {
    check(clstream_batch_multiply_mixed_within(stream.get(), type_of<T>, flags, scalar(), a.data(), b.data(), c.data(),
                                               tasks.data(), detail::count_of(tasks.size()), sizes().data()));
  }

private:
  [[nodiscard]] clstream_scalar scalar() const { return {std::real(alpha), std::imag(alpha)}; }
  [[nodiscard]] std::array<size_t, 3> sizes() const { return {a.size(), b.size(), c.size()}; }
};

}  // namespace clstream
