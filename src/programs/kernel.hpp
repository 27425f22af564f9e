// A kernel that any number of threads can launch.
#pragma once

#include <array>
#include <span>

#include "base/arithmetic.hpp"
#include "programs/source.hpp"
#include "runtime/stream.hpp"

namespace clstream::core {

// The work-items of a launch.
struct Range {
  cl_uint dimensions = 1;
  std::array<size_t, 3> items{1, 1, 1};
  std::array<size_t, 3> group{1, 1, 1};
  bool grouped = true;  // else the driver chooses the groups
  std::string shape;    // of the blocks, for the timeline

  // The fewest whole groups that have so many items.
  static Range covering(std::array<size_t, 3> items, std::array<size_t, 3> group) {
    for (size_t d = 0; d < 3; ++d) items[d] = round_up(items[d], group[d]);
    return {items[2] > 1 ? 3U : (items[1] > 1 ? 2U : 1U), items, group, true, {}};
  }
  static Range covering(size_t items, size_t group) { return covering({items, 1, 1}, {group, 1, 1}); }
};

// Whole groups, in one dimension.
struct Grid : Range {
  Grid(size_t groups, size_t group_items) {
    items[0] = groups * group_items;
    group[0] = group_items;
  }
};

class Kernel {
public:
  struct Argument {
    const void* value = nullptr;  // null for local memory
    size_t bytes = 0;
    bool is_buffer = false;  // the value is a cl_mem
  };

  struct LocalMemory {
    size_t bytes;
  };

  // The kernel `name` of a program, which is built if need be. It lives as long as the process.
  static Kernel& get(Device& device, const Source& source, const std::string& name);

  Kernel(const cl::Program& program, std::string name) : name_(std::move(name)), kernel_(program, name_.c_str()) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  // Only to ask about it.
  [[nodiscard]] const cl::Kernel& handle() const { return kernel_; }

  // Unless this throws CLSTREAM_DEVICE_LOST, a failure queues nothing. Never waits for a host function.
  void enqueue(Stream& stream, const Range& range, std::span<const Argument> arguments);

  // The same, with buffers, LocalMemory and plain values. An Array stands for two: its buffer and its start.
  template <class... Values>
  void launch(Stream& stream, const Range& range, const Values&... values) {
    std::apply([&](const auto&... each) { enqueue(stream, range, std::array{argument(each)...}); },
               std::tuple_cat(parameters_for(values)...));
  }

private:
  template <class Value>
  static auto parameters_for(const Value& value) {
    if constexpr (std::is_same_v<Value, Array>) {
      return std::tuple(value.buffer_or_null(), value.start);
    } else if constexpr (requires { value.whole_buffer(); }) {
      return std::tuple(value.whole_buffer());
    } else {
      static_assert(!std::is_pointer_v<Value> || std::is_same_v<Value, cl_mem>, "a kernel takes no pointer as it is");
      return std::tie(value);
    }
  }

  template <class Value>
  static Argument argument(const Value& value) {
    return {&value, sizeof(Value)};
  }
  static Argument argument(const cl::Buffer& buffer) { return {&buffer(), sizeof(cl_mem), true}; }
  static Argument argument(const cl_mem& buffer) { return {&buffer, sizeof(cl_mem), true}; }
  static Argument argument(const LocalMemory& memory) { return {nullptr, memory.bytes}; }

  class KeptArguments;

  void enqueue_now(Stream& stream, const Range& range, std::span<const Argument> arguments);
  void submit(Stream& stream, const Range& range, std::span<const Argument> arguments);
  void submit_alone(Stream& stream, const Range& range, std::span<const Argument> arguments);

  std::string name_;
  Mutex mutex_;  // lock 4: a kernel object holds one set of arguments
  cl::Kernel kernel_;
  std::map<std::array<size_t, 3>, size_t> widest_grids_;  // on a CPU device, for each group size
};

}  // namespace clstream::core
