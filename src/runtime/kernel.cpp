#include "runtime/kernel.hpp"

#include "runtime/log.hpp"
#include "runtime/program.hpp"

namespace clstream {
namespace {

using Kernels = Slots<std::pair<cl_program, std::string>, Once<std::unique_ptr<Kernel>>>;

// Held shared by launches on CPU devices, and alone by one that PoCL has to prepare for.
struct CpuLaunches : std::shared_mutex {};

}  // namespace

Kernel& Kernel::get(Device& device, const Source& source, const std::string& name) {
  const cl::Program& program = program_for(device, source);
  return *state_of<Kernels>(device)[{program(), name}].get([&] { return std::make_unique<Kernel>(program, name); });
}

void Kernel::enqueue(Stream& stream, Grid grid, std::span<const Argument> arguments) {
  if (wants(Detail::launches)) {
    say("launch {} on stream \"{}\": {} groups of {}", name_, stream.name, grid.groups, grid.group_items);
  }
  if (!stream.device().hardware().is_cpu()) return submit(stream, grid, arguments);
  std::shared_lock among_others(immortal<CpuLaunches>());
  const auto known = widest_grids_.find(grid.group_items);
  if (known != widest_grids_.end() && grid.groups <= known->second) return submit(stream, grid, arguments);
  among_others.unlock();
  submit_alone(stream, grid, arguments);
}

void Kernel::submit(Stream& stream, Grid grid, std::span<const Argument> arguments) {
  const std::lock_guard lock(mutex_);
  for (cl_uint i = 0; i < arguments.size(); ++i) kernel_.setArg(i, arguments[i].size(), arguments[i].data());
  stream.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, grid.groups * grid.group_items, grid.group_items);
}

// PoCL loads a kernel anew, and may compile it, for each group size and each grid that is wider than all before. It
// aborts if the kernel is running elsewhere meanwhile, even on another device, and crashes if the process exits.
void Kernel::submit_alone(Stream& stream, Grid grid, std::span<const Argument> arguments) {
  const std::lock_guard alone(immortal<CpuLaunches>());
  size_t& widest = widest_grids_[grid.group_items];
  for (Device& device : visible_devices()) {
    if (device.hardware().is_cpu() && !device.is_lost()) sync_all_streams(device);
  }
  submit(stream, grid, arguments);
  widest = std::max(widest, grid.groups);
  stream.sync();
}

}  // namespace clstream
