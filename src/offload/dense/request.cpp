#include "offload/dense/request.hpp"

#include <xxhash.h>

#include <cmath>

#include "offload/gemm/on_host.hpp"
#include "offload/host_threads.hpp"
#include "ops/dense/on_device.hpp"
#include "ops/dense/sample.hpp"
#include "ops/gemm/kernels.hpp"
#include "programs/program.hpp"

namespace clstream::core::dense {
namespace {

int ranks_on_node(const Call& call) { return std::min<int>(call.ranks.count(), Job::get().ledger().rank_count); }

// A tenth of a second or more on the host.
bool is_long(const Call& call) { return call.problem.flops() >= 5e9 * call.ranks.count(); }

// The guess is optimistic, so that a device which might win gets its chance. Columns take launches of their own.
Demand demand_of(const Call& call) {
  const Problem& problem = call.problem;
  const Matrix& b = problem.matrices[Problem::b];
  const int64_t width =
      problem.is_eigenproblem() ? problem.matrices[Problem::c].columns : b.rows * b.columns / problem.order();
  const double of_launches = 2e-4 + static_cast<double>(problem.order()) * (problem.is_eigenproblem() ? 6e-6 : 2e-7);
  return {.kind = call.entry,
          .size_class = {half_octave(problem.order()), half_octave(width + 1), call.ranks.count()},
          .work = problem.flops(),
          .least_seconds = of_launches + static_cast<double>(problem.bytes()) / 2e10 + problem.flops() / 1e14,
          .is_ample = is_long(call),
          .ranks = ranks_on_node(call),
          .is_rehearsal_rough = true};
}

Preparation preparation_for(Device& device, ElementType type) {
  return {"dense " + type.name(), [&device, type] { kernels_for(device, type); }};
}

// By the device's whole memory, since what is free differs among ranks that must agree.
Preparation preparation_on(Device& device, const Call& call) {
  const Problem& problem = call.problem;
  const Hardware& hardware = device.hardware();
  const auto needed = static_cast<double>(problem.bytes() + workspace_bytes(problem));
  const auto is_too_large = [&](const Matrix& matrix) {
    return packed_bytes(matrix) + buffer_padding_bytes > hardware.max_allocation_bytes;
  };
  if (needed > 0.75 * share_of_node(call) * static_cast<double>(hardware.memory_bytes) ||
      std::ranges::any_of(problem.matrices, is_too_large))
    throw Declined(Reason::too_large);
  return preparation_for(device, problem.type);
}

// Only elements that the call reads, since the others may differ among ranks that repeat it.
uint64_t fingerprint_of(const Call& call) {
  const Problem& problem = call.problem;
  uint64_t hash = demand_of(call).class_key();
  for (const int i : problem.operands()) {
    const int64_t columns = problem.use_of(i).is_read ? problem.matrices[i].columns : 0;
    for (int64_t column = 0; column < columns; column += 1 + columns / 61) {
      call.for_each_stretch(i, column, [&](const Stretch& stretch) {
        hash = XXH64(stretch.in(call.shares[i], problem.matrices[i].element_bytes), sizeof(double), hash);
      });
    }
  }
  return hash;
}

// Integers are 64 bits wide, which a LAPACK with 32-bit ones reads rightly too.
double seconds_of_hosts_heevd(void* function, const Problem& small) {
  const int64_t n = small.order();
  const HostCopy sample = HostCopy::sample_for(small);
  void* const a = sample.matrices()[Problem::a].data;
  void* const values = sample.matrices()[Problem::values].data;
  const int64_t size = 1 + 6 * n + 2 * n * n;
  std::vector<double> work(2 * size), real_work(size);  // NOLINT(readability-isolate-declaration)
  std::vector<int64_t> indices(size);
  int64_t info = 0;
  const auto call = [&](auto... rest) {
    reinterpret_cast<void (*)(const char*, const char*, const void*, void*, const void*, void*, decltype(rest)...,
                              size_t, size_t)>(function)("V", "L", &n, a, &n, values, rest..., 1, 1);
  };
  return seconds_of([&] {
    small.type.is_real() ? call(work.data(), &size, indices.data(), &size, &info)
                         : call(work.data(), &size, real_work.data(), &size, indices.data(), &size, &info);
  });
}

// The first run may start the library's threads. Those add far less than ranks do, since much of the work is serial.
double pace_of_hosts_heevd(void* function, ElementType type, int64_t order) {
  const Problem small = Problem::square(Routine::heev, type, true, order);
  const double seconds = std::min(seconds_of_hosts_heevd(function, small), seconds_of_hosts_heevd(function, small));
  return seconds / small.flops() / std::sqrt(threads_of_host(Job::get().ledger().rank_count));
}

// The first run warms up.
double pace_of_hosts_gemm(void* function, ElementType type, int64_t order) {
  const Problem small = Problem::sided(Routine::hemm, type, true, true, order, order);
  const HostCopy sample = HostCopy::sample_for(small);
  const auto& [a, b, c, values] = sample.matrices();
  const gemm::Gemm product{type, 'N', 'N', a.rows, a.rows, a.rows, 1, a.data, a.ld, b.data, b.ld, 0, c.data, c.ld};
  call_fortran_gemm(function, product);
  return seconds_of([&] { call_fortran_gemm(function, product); }) / small.flops();
}

// From LAPACK or BLAS on this rank, whichever library the call is for. ELPA may take half of that, and ScaLAPACK twice.
double expected_on_host(const Call& call, void* yardstick) {
  const Problem& problem = call.problem;
  const int64_t order = std::clamp<int64_t>(problem.order() / 5, 64, 512);
  const auto pace_of_rank = problem.is_eigenproblem() ? pace_of_hosts_heevd : pace_of_hosts_gemm;
  return pace_of_rank(yardstick, problem.type, order) * problem.flops() / call.ranks.count();
}

// By its rate for products, which tells a card with weak double precision.
double expected_on(Device& device, const Problem& problem) {
  const Problem small = Problem::sided(Routine::hemm, problem.type, true, true, 768, 768);
  const Sample sample(small, HostCopy(small.matrices), device);
  const OpenStream stream(device, "dense");
  const auto multiply = [&] { solve_on_device(*stream, sample.on_device()); };
  multiply();
  return seconds_of(multiply) * problem.flops() / small.flops();
}

}  // namespace

std::vector<Preparation> usual_preparations(Device& device) {
  return {preparation_for(device, {}),
          {"dense triangles", [&device] { program_for(device, triangles_source(device, {})); }},
          {"the GEMM's program", [&device] { program_for(device, gemm::likely_source(device, {})); }}};
}

double share_of_node(const Call& call) { return 1.0 * ranks_on_node(call) / Job::get().ledger().rank_count; }

Request request_for(const Call& call) {
  Request request{demand_of(call), [&](Device& device) { return preparation_on(device, call); }};
  // A grid of more than half of the ranks has no twin that could repeat the call.
  if (2 * call.ranks.count() <= world_size().value_or(INT_MAX))
    request.fingerprint = [&] { return fingerprint_of(call); };
  if (!is_long(call)) return request;
  const bool is_real = call.problem.type.is_real();
  void* const yardstick = call.problem.is_eigenproblem() ? call.find(is_real ? "dsyevd_" : "zheevd_")
                                                         : call.find(is_real ? "dgemm_" : "zgemm_");
  if (yardstick == nullptr) return request;
  request.rehearse = [&call, yardstick](Device* device) {
    return device != nullptr ? expected_on(*device, call.problem) : expected_on_host(call, yardstick);
  };
  return request;
}

}  // namespace clstream::core::dense
