#include "runtime/kernel.hpp"

#include "runtime/log.hpp"
#include "runtime/program.hpp"

namespace clstream {
namespace {

using Kernels = Slots<std::pair<cl_program, std::string>, Once<std::unique_ptr<Kernel>>>;

// PoCL compiles a kernel anew for each group size, and for small and large grids.
std::pair<size_t, bool> grid_class(Grid grid) { return {grid.group_items, grid.groups * grid.group_items < 65535}; }

}  // namespace

Kernel& Kernel::get(Device& device, const Source& source, const std::string& name) {
  const cl::Program& program = program_for(device, source);
  return *state_of<Kernels>(device)[{program(), name}].get([&] { return std::make_unique<Kernel>(program, name); });
}

void Kernel::enqueue(Stream& stream, Grid grid, std::span<const Argument> arguments) {
  if (wants(Detail::launches)) {
    say("launch {} on stream \"{}\": {} groups of {}", name_, stream.name, grid.groups, grid.group_items);
  }
  std::unique_lock lock(mutex_);
  for (cl_uint i = 0; i < arguments.size(); ++i) kernel_.setArg(i, arguments[i].size(), arguments[i].data());
  stream.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, grid.groups * grid.group_items, grid.group_items);
  const bool compiling = stream.device().hardware().is_cpu() && compiled_grids_.insert(grid_class(grid)).second;
  lock.unlock();
  // That compile runs on one of the driver's threads, which crashes if the process exits meanwhile.
  if (compiling) stream.sync();
}

}  // namespace clstream
