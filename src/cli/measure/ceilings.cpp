#include "cli/measure/ceilings.hpp"

#include <algorithm>
#include <bit>

#include "cli/measure/bench_case.hpp"
#include "ops/batch/choice.hpp"
#include "programs/program.hpp"
#include "runtime/stream_pool.hpp"

namespace clstream::cli {
namespace {

Grid full_grid(const Hardware& hardware) {
  const size_t items = hardware.is_cpu() ? 1 : std::min(256, hardware.max_group_items);
  return {size_t{16} * hardware.compute_units, items};
}

Region zeroed(Stream& stream, size_t bytes) {
  Region region = Region::allocate(stream.device(), bytes);
  stream.queue().enqueueFillBuffer(region.buffer(), cl_uint{0}, 0, bytes);
  return region;
}

// A stand-in says nothing of what the device can do.
MatrixInstruction real_instruction(Device& device, ElementType type) {
  const Family& family = family_for(device, type);
  return family.runs_on(device.hardware()) ? family.instruction : MatrixInstruction::none;
}

Source ceilings_source(MatrixInstruction instruction) {
  const auto behind = [](const char* header) { return Source::embedded("cli/ceilings.cl", std::array{header}); };
  if (instruction == MatrixInstruction::none) return Source::embedded("cli/ceilings.cl");
  if (instruction == MatrixInstruction::mfma)
    return behind("mfma_instruction.h").define("TILES_M", 4).define("TILES_N", 3);
  return behind("matrix_instructions.h").define("PAIRED_TILES", instruction == MatrixInstruction::m16n8k4);
}

}  // namespace

Ceilings::Ceilings(Device& device, ElementType type)
    : stream_(*default_stream(device)),
      type_(type),
      tensor_cores_(real_instruction(device, type) != MatrixInstruction::none),
      width_(device.hardware().is_cpu() ? std::clamp<int>(device.hardware().vector_bytes / type.real_bytes(), 1, 16)
                                        : 1),
      grid_(full_grid(device.hardware())),
      source_(ceilings_source(real_instruction(device, type))) {
  source_.define("REAL", real_name(type.precision)).define("WIDTH", width_).define("TENSOR_CORES", tensor_cores_);
}

template <class Queue>
double Ceilings::best_seconds(const Queue& queue) {
  double best = HUGE_VAL;
  for (int round = 0; round < 6; ++round) best = std::min(best, seconds_per_run(0.02, queue, [&] { stream_.sync(); }));
  return best;
}

double Ceilings::launch_seconds() {
  return launch_seconds_.get([&] {
    cl::Kernel kernel(program_for(stream_.device(), source_), "do_nothing");
    const std::array buffers{zeroed(stream_, 4), zeroed(stream_, 4), zeroed(stream_, 4), zeroed(stream_, 4)};
    for (cl_uint i = 0; i < buffers.size(); ++i) kernel.setArg(i, buffers[i].buffer());
    const cl::CommandQueue& queue = stream_.queue();
    return best_seconds([&] { queue.enqueueNDRangeKernel(kernel, cl::NullRange, grid_.group[0], grid_.group[0]); });
  });
}

double Ceilings::flops_per_second() {
  return flops_per_second_.get([&] {
    const int rounds = stream_.device().hardware().is_cpu() ? 50000 : 2000;
    constexpr int chains = 12;
    const size_t items = grid_.items[0];
    const Region values = zeroed(stream_, (items + 2) * width_ * type_.real_bytes());
    Kernel& kernel = Kernel::get(stream_.device(), source_, "multiply_only");
    const double flops =
        2.0 * rounds * chains * (tensor_cores_ ? 16 * 8 * 4 / 32 : width_) * static_cast<double>(items);
    return flops / best_seconds([&] { kernel.launch(stream_, grid_, values.buffer(), rounds); });
  });
}

double Ceilings::bytes_per_second(double bytes) {
  constexpr size_t largest = 1 << 29;
  const size_t size = std::bit_floor(std::clamp<size_t>(static_cast<size_t>(bytes), 1 << 22, largest));
  return bytes_per_second_[size].get([&] {
    const Region data = zeroed(stream_, size);
    const int passes = static_cast<int>(largest / size);
    Kernel& kernel = Kernel::get(stream_.device(), source_, "read_memory");
    const auto count = static_cast<cl_long>(size / sizeof(cl_uint4));
    return largest / best_seconds([&] { kernel.launch(stream_, grid_, data.buffer(), count, passes, data.buffer()); });
  });
}

Bound Ceilings::bound_for(double flops, double bytes) {
  const std::array bounds{Bound{"launch", launch_seconds()}, Bound{"memory", bytes / bytes_per_second(bytes)},
                          Bound{"arithmetic", flops / flops_per_second()}};
  return *std::ranges::max_element(bounds, {}, &Bound::seconds);
}

}  // namespace clstream::cli
