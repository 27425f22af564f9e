// Any library with DBCSR's entry points, ours or another, behind one table.
#pragma once

#define CLSTREAM_DECLARE_DBM
#include <clstream/clstream.h>
#include <clstream/cp2k.h>
#include <clstream/dbcsr.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// clang-format off
#define CLSTREAM_BACKEND_ENTRIES(ENTRY) \
  ENTRY(c_dbcsr_acc_get_ndevices) ENTRY(c_dbcsr_acc_set_active_device) ENTRY(c_dbcsr_acc_init) ENTRY(libsmm_acc_init) \
  ENTRY(c_dbcsr_acc_stream_create) ENTRY(c_dbcsr_acc_stream_sync) \
  ENTRY(c_dbcsr_acc_dev_mem_allocate) ENTRY(c_dbcsr_acc_dev_mem_deallocate) \
  ENTRY(c_dbcsr_acc_host_mem_allocate) ENTRY(c_dbcsr_acc_host_mem_deallocate) \
  ENTRY(c_dbcsr_acc_memcpy_h2d) ENTRY(c_dbcsr_acc_memcpy_d2h) ENTRY(c_dbcsr_acc_memcpy_d2d) \
  ENTRY(c_dbcsr_acc_memset_zero) ENTRY(libsmm_acc_transpose) ENTRY(libsmm_acc_process) \
  ENTRY(dbm_multiply_gpu_launch_kernel)
// clang-format on

namespace clstream::cli {

// The backend cannot do this case. That is a result, and no reason to stop.
struct NotServed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Function>
struct Entry {
  const char* name;
  Function* function = nullptr;

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    if (function == nullptr) throw NotServed(std::string("no ") + name);
    if constexpr (std::is_void_v<decltype(function(arguments...))>) {
      function(arguments...);
    } else if (const int status = function(arguments...); status < 0 || (status > 0 && !accepts_positive)) {
      throw NotServed(name + std::string(" returned ") + std::to_string(status));
    }
  }

  bool accepts_positive = std::string_view(name) == "libsmm_acc_process";
};

struct Backend {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define CLSTREAM_DECLARE_ENTRY(name) Entry<decltype(::name)> name{#name};
  CLSTREAM_BACKEND_ENTRIES(CLSTREAM_DECLARE_ENTRY)
#undef CLSTREAM_DECLARE_ENTRY
  void* stream = nullptr;

  // Once the entries are set.
  void start(int device) {
    int devices = 0;
    c_dbcsr_acc_get_ndevices(&devices);
    c_dbcsr_acc_set_active_device(device < devices ? device : 0);
    c_dbcsr_acc_init();
    if (libsmm_acc_init.function != nullptr) libsmm_acc_init();
    c_dbcsr_acc_stream_create(&stream, "bench", -1);
  }

  // Only ours has one.
  [[nodiscard]] clstream_stream* native_stream() const { return static_cast<clstream_stream*>(stream); }
  void sync() const { c_dbcsr_acc_stream_sync(stream); }

  [[nodiscard]] std::shared_ptr<void> allocate(size_t bytes) const {
    void* memory = nullptr;
    c_dbcsr_acc_dev_mem_allocate(&memory, bytes);
    return {memory, c_dbcsr_acc_dev_mem_deallocate.function};
  }

  template <class T>
  void write(void* to_device, const std::vector<T>& values) const {
    c_dbcsr_acc_memcpy_h2d(values.data(), to_device, values.size() * sizeof(T), stream);
    sync();
  }

  template <class T>
  [[nodiscard]] std::shared_ptr<T> upload(const std::vector<T>& values) const {
    const auto memory = allocate(values.size() * sizeof(T));
    write(memory.get(), values);
    return std::static_pointer_cast<T>(memory);
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(const T* from_device, size_t count) const {
    std::vector<T> values(count);
    c_dbcsr_acc_memcpy_d2h(from_device, values.data(), count * sizeof(T), stream);
    sync();
    return values;
  }
};

}  // namespace clstream::cli
