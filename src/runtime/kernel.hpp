// A kernel that any number of threads can launch.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <span>

#include "runtime/source.hpp"
#include "runtime/stream.hpp"

namespace clstream {

struct Grid {
  size_t groups;
  size_t group_items;

  Grid(size_t group_count, size_t items_per_group) : groups(group_count), group_items(items_per_group) {}
};

class Kernel {
public:
  // The kernel `name` of a program, which is built if need be. It lives as long as the process.
  static Kernel& get(Device& device, const Source& source, const std::string& name);

  Kernel(const cl::Program& program, std::string name) : name_(std::move(name)), kernel_(program, name_.c_str()) {}

  // Arguments are cl::Buffers and plain values. Unless this throws CLSTREAM_DEVICE_LOST, a failure queues nothing.
  template <class... Values>
  void launch(Stream& stream, Grid grid, const Values&... values) {
    const std::array arguments{argument(values)...};
    enqueue(stream, grid, arguments);
  }

private:
  using Argument = std::span<const std::byte>;

  template <class Value>
  static Argument argument(const Value& value) {
    return std::as_bytes(std::span(&value, 1));
  }
  static Argument argument(const cl::Buffer& buffer) { return argument(buffer()); }

  void enqueue(Stream& stream, Grid grid, std::span<const Argument> arguments);
  void submit(Stream& stream, Grid grid, std::span<const Argument> arguments);
  void submit_alone(Stream& stream, Grid grid, std::span<const Argument> arguments);

  std::string name_;
  std::mutex mutex_;  // a kernel object holds one set of arguments
  cl::Kernel kernel_;
  std::map<size_t, size_t> widest_grids_;  // on a CPU device, for each group size
};

}  // namespace clstream
