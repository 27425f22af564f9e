// Asks for a spread of all our GPU kernels, so that the test driver keeps their sources for the vendors' compilers.
// They are what the library would build for the posed device, with the tilings of its own rules.
#include <clstream/fft.h>
#include <clstream/gemm.h>

#include <clstream/clstream.hpp>
#include <cstdlib>
#include <filesystem>

#include "kernels/grid/records.h"
#include "offload/pw/kernels.hpp"
#include "ops/batch/blocks.hpp"
#include "ops/batch/choice.hpp"
#include "ops/batch/fence.hpp"
#include "ops/batch/grouping.hpp"
#include "ops/batch/tuning.hpp"
#include "ops/dense/kernels.hpp"
#include "ops/fft/sweep.hpp"
#include "ops/grid/programs.hpp"
#include "ops/vectors/vectors.hpp"
#include "programs/atomics.hpp"
#include "programs/program.hpp"
#include "runtime/stream_pool.hpp"

namespace {

namespace core = clstream::core;
namespace grid = core::grid;

constexpr core::ElementType real_double{core::Precision::fp64, 1};
constexpr std::array other_types{core::ElementType{core::Precision::fp64, 2},
                                 core::ElementType{core::Precision::fp32, 1},
                                 core::ElementType{core::Precision::fp32, 2}};

// The test driver refuses each build once it has the source.
void ask_for(const auto& build) {
  try {
    build();
  } catch (const std::exception&) {
    return;
  }
  throw std::runtime_error("a kernel was built, and not kept");
}

void ask_for_batch_kernels(core::Device& device, const core::Family& family) {
  const auto ask = [&](const core::Variant& variant) {
    const core::Family& own = family_of_kernel(device, family, variant);
    if (own.serves(variant.type))
      ask_for([&] { return core::BatchKernel(device, own, variant, own.rule(device.hardware(), variant)); });
  };
  for (const core::Shape shape : {core::Shape{5, 13, 13}, {13, 13, 13}, {23, 23, 23}, {32, 32, 32}, {128, 61, 90}})
    ask({real_double, true, shape, shape.k <= 80});
  ask({real_double, false, family.size_class({1, 1, 1}), true});
  for (const bool one_sum_per_c : {false, true})
    ask({real_double, false, family.size_class({32, 32, 32}), false, one_sum_per_c});
  for (const core::ElementType type : other_types) {
    ask({type, true, {23, 23, 23}, true});
    ask({type, false, family.size_class({32, 32, 32})});
  }
}

void ask_for_small_kernels(core::Device& device) {
  core::Stream& stream = *default_stream(device);
  void* const memory = core::allocate_memory(device, 1024);
  const int* const list = static_cast<int*>(memory);
  ask_for([&] { transpose_blocks(stream, real_double, 2, 3, memory, list, 1); });
  ask_for([&] { squared_norms(stream, real_double, memory, list, list, 1, static_cast<float*>(memory)); });
  ask_for([&] { core::Grouper::stable(device); });
  ask_for([&] { core::Fence::of(device); });
  ask_for([&] { program_for(device, core::Source::embedded("fill.cl")); });
  ask_for([&] { return core::pw::Kernels(stream); });
}

void ask_for_vector_kernels(core::Device& device) {
  core::Stream& stream = *default_stream(device);
  void* const memory = core::allocate_memory(device, 1024);
  for (const core::ElementType type : {other_types[0], other_types[1]}) {
    const core::Vectors vectors{type, 1, {memory}, {memory}};
    ask_for([&] { combine(stream, vectors, {}, {}); });
    for (const auto reduction : {core::Reduction::dot, core::Reduction::norm, core::Reduction::largest})
      ask_for([&] { reduce(stream, reduction, vectors, memory); });
  }
}

void ask_for_gemms() {
  const clstream::Buffer<double> a(2);
  const clstream::Buffer<double> c(2);
  for (const clstream_type type : {CLSTREAM_DOUBLE, CLSTREAM_COMPLEX_DOUBLE, CLSTREAM_FLOAT, CLSTREAM_COMPLEX_FLOAT}) {
    ask_for([&] {
      clstream::check(
          clstream_gemm(nullptr, type, 'N', 'N', 1, 1, 1, {1, 0}, a.data(), 1, a.data(), 1, {}, c.data(), 1));
    });
  }
}

void ask_for_ffts(core::Device& device) {
  for (const bool is_double : {false, true})
    ask_for([&] { core::fft::any_length_sweep(device, {60, 1, false, is_double}, {}, {}); });
  for (const int length : {128, 180}) {
    for (const clstream_fft_layout layout : {clstream_fft_layout{1, length}, {64, 1}}) {
      clstream_fft_plan* plan = nullptr;
      ask_for([&] {
        clstream::check(clstream_fft_plan_1d(nullptr, CLSTREAM_COMPLEX_DOUBLE, length, 64, layout, layout, &plan));
      });
    }
  }
}

void ask_for_grid_kernels(core::Device& device) {
  for (const int method : {METHOD_SEPARABLE, METHOD_SHEARED}) {
    for (const int degree : {2, 4, 6, 8})
      ask_for([&] { grid::build_kernels(device, grid::Scheme::serving(method, degree, false)); });
  }
  ask_for([&] { grid::build_kernels(device, grid::Scheme::serving(METHOD_SEPARABLE, 3, false)); });
  for (const bool reproducible : {false, true})
    ask_for([&] { grid::build_kernels(device, grid::Scheme::general(reproducible)); });
}

}  // namespace

int main() try {
  // These self-tests decide what goes into the other kernels, so they are really built.
  core::Device& device = core::default_device();
  for (const auto precision : {core::Precision::fp32, core::Precision::fp64}) atomics_method(device, precision);
  family_for(device, real_double);
  std::filesystem::create_directories(std::getenv("TEST_DRIVER_KEEPS"));
  for (const core::Family* family : core::families()) {
    if (family->runs_on(device.hardware())) ask_for_batch_kernels(device, *family);
  }
  ask_for_small_kernels(device);
  ask_for_vector_kernels(device);
  ask_for_gemms();
  for (const core::ElementType type : {real_double, other_types[0]})
    ask_for([&] { core::dense::kernels_for(device, type); });
  ask_for_ffts(device);
  ask_for_grid_kernels(device);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
