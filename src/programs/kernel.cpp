#include "programs/kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <list>

#include "base/log.hpp"
#include "programs/program.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

// Held shared by launches on CPU devices, and alone by one that PoCL has to prepare for. Lock 3.
struct CpuLaunches : SharedMutex {};

// Where the driver chooses the groups, it does so from the number of items.
std::array<size_t, 3> group_class(const Range& range) {
  return range.grouped ? range.group : std::array{~range.items[0], range.items[1], range.items[2]};
}

}  // namespace

// A copy for a launch that has to wait behind a host function.
class Kernel::KeptArguments {
public:
  explicit KeptArguments(std::span<const Argument> given) : all_(given.begin(), given.end()) {
    for (Argument& argument : all_) {
      if (argument.value == nullptr) continue;
      if (argument.is_buffer) buffers_.emplace_back(*static_cast<const cl_mem*>(argument.value), true);
      argument.value = values_.emplace_back(static_cast<const char*>(argument.value), argument.bytes).data();
    }
  }
  [[nodiscard]] std::span<const Argument> all() const { return all_; }

private:
  std::vector<Argument> all_;
  std::list<std::string> values_;
  std::vector<cl::Buffer> buffers_;
};

Kernel& Kernel::get(Device& device, const Source& source, const std::string& name) {
  using Kernels = GrowingMap<std::pair<cl_program, std::string>, Once<std::unique_ptr<Kernel>>>;
  const cl::Program& program = program_for(device, source);
  return *state_of<Kernels>(device)[{program(), name}].get([&] { return std::make_unique<Kernel>(program, name); });
}

void Kernel::enqueue(Stream& stream, const Range& range, std::span<const Argument> arguments) {
  if (std::ranges::min(range.items) == 0) return;
  if (wants(Detail::launches)) {
    say("launch {} on stream \"{}\": {} items", name_, stream.name(),
        fmt::join(std::span(range.items.data(), range.dimensions), "x"));
  }
  // AMD's driver checks that only if it is given the groups.
  require(!stream.device().hardware().amd || std::ranges::max(range.items) <= UINT32_MAX,
          "kernel {} cannot run {} items: AMD's GPUs count each dimension in 32 bits", name_,
          fmt::join(range.items, "x"));
  if (!stream.is_held()) return enqueue_now(stream, range, arguments);
  stream.hold([this, &stream, range, kept = std::make_shared<KeptArguments>(arguments)] {
    enqueue_now(stream, range, kept->all());
  });
}

void Kernel::enqueue_now(Stream& stream, const Range& range, std::span<const Argument> arguments) {
  if (!stream.device().hardware().is_cpu()) return submit(stream, range, arguments);
  std::shared_lock among_others(immortal<CpuLaunches>());
  const auto known = widest_grids_.find(group_class(range));
  if (known != widest_grids_.end() && std::ranges::max(range.items) <= known->second)
    return submit(stream, range, arguments);
  among_others.unlock();
  submit_alone(stream, range, arguments);
}

void Kernel::submit(Stream& stream, const Range& range, std::span<const Argument> arguments) {
  const auto label = [&] { return TimelineLabel{name_, "kernel", range.shape}; };
  stream.submit_now(label, [&](const cl::CommandQueue& queue, cl::Event* event) {
    const std::lock_guard lock(mutex_);
    for (cl_uint i = 0; i < arguments.size(); ++i) kernel_.setArg(i, arguments[i].bytes, arguments[i].value);
    const cl_int code = clEnqueueNDRangeKernel(queue(), kernel_(), range.dimensions, nullptr, range.items.data(),
                                               range.grouped ? range.group.data() : nullptr, 0, nullptr,
                                               event != nullptr ? &(*event)() : nullptr);
    if (code == CL_SUCCESS) return;
    const bool too_large =
        code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_WORK_ITEM_SIZE || code == CL_OUT_OF_RESOURCES;
    fail(status_of(code), "cannot launch kernel {}: OpenCL error {}{}", name_, code,
         too_large ? "; its work-group may be too large for the device" : "");
  });
}

// PoCL loads a kernel anew for each group size and each grid that is wider than all before. It aborts if the kernel
// is running elsewhere meanwhile, even on another device, and may crash if the process exits.
void Kernel::submit_alone(Stream& stream, const Range& range, std::span<const Argument> arguments) {
  const std::lock_guard alone(immortal<CpuLaunches>());
  size_t& widest = widest_grids_[group_class(range)];
  for (Device& device : visible_devices()) {
    if (device.hardware().is_cpu() && !device.is_lost()) UnconfirmedCommands::finish_all(device);
  }
  const CompilerUse use;
  submit(stream, range, arguments);
  widest = std::max(widest, std::ranges::max(range.items));
  UnconfirmedCommands::finish_all(stream.device());
}

}  // namespace clstream::core
