#include "offload/gemm/request.hpp"

#include <xxhash.h>

#include <cfloat>
#include <cmath>

#include "offload/gemm/pipeline.hpp"
#include "ops/gemm/kernels.hpp"

namespace clstream::core::gemm {
namespace {

// The guess is optimistic, so that a device which might win gets its chance.
Demand demand_of(const Gemm& gemm) {
  constexpr double device_latency = 1e-4;
  constexpr double bus_bytes_per_second = 3e10;
  return {.kind = std::array{"SGEMM", "DGEMM", "CGEMM", "ZGEMM"}.at(gemm.type.index()),
          .size_class = {half_octave(gemm.m), half_octave(gemm.n), half_octave(gemm.k)},
          .work = gemm.flops(),
          .least_seconds = device_latency + gemm.bytes() / bus_bytes_per_second,
          .is_ample = gemm.flops() >= 2e9 && gemm.flops() >= 30 * gemm.bytes(),  // about 1000^3, and hiding the bus
          .is_divisible = true};
}

// A few elements tell a rank's own matrices from those that all have.
uint64_t fingerprint_of(const Gemm& gemm) {
  constexpr int64_t samples = 16;
  const std::array<int64_t, 4> shape{gemm.type.index(), gemm.m, gemm.n, gemm.k};
  uint64_t hash = XXH64(shape.data(), sizeof shape, 0);
  for (const Matrix& matrix : {gemm.stored_a(), gemm.stored_b()}) {
    for (int64_t i = 0; i < 2 * samples; ++i) {
      const int64_t column = i % samples * matrix.columns / samples;
      const int64_t row = i < samples ? column % matrix.rows : i * 7 % samples * matrix.rows / samples;
      hash = XXH64(matrix.at(row, column), matrix.element_bytes, hash);
    }
  }
  return hash;
}

// A piece that is as near to a cube as can be runs at about the whole's rate. The first run warms up.
double rehearse(const Gemm& gemm, const CallersBlas& blas, Device* device) {
  Gemm piece = gemm;
  while (piece.flops() > gemm.flops() / 48) {
    int64_t& longer = piece.m > piece.n ? piece.m : piece.n;
    int64_t& longest = longer > piece.k ? longer : piece.k;
    longest = ceil_div(longest, 2);
  }
  std::vector<std::byte> c(piece.m * piece.n * piece.type.bytes());
  piece.c = c.data(), piece.ldc = piece.m;
  const auto multiply = [&] {
    std::deque pieces{piece};
    device != nullptr ? stream_through_device(*device, pieces) : blas.multiply(piece);
  };
  multiply();
  return seconds_of(multiply) * gemm.flops() / piece.flops();
}

}  // namespace

Request request_for(const Gemm& gemm, const CallersBlas& blas, std::optional<double> fixed_share) {
  constexpr double flops_worth_a_rehearsal = 1e11;
  const auto needs = [&](Device& device) -> std::optional<Preparation> {
    if (!blas.is_call_read_whole()) return std::nullopt;
    return Preparation{"GEMM " + gemm.type.name(), [&device, type = gemm.type] { kernels_for(device, type); }};
  };
  Request request{demand_of(gemm), needs, fixed_share, [&] { return fingerprint_of(gemm); }};
  if (gemm.flops() >= flops_worth_a_rehearsal && blas.is_call_read_whole())
    request.rehearse = [&](Device* device) { return rehearse(gemm, blas, device); };
  return request;
}

// Rounding is relative to the terms, however small their sum turns out.
Result result_of(const Gemm& gemm) {
  const auto largest = [&](const Matrix& matrix) { return largest_magnitude(matrix.as_rows(), gemm.type.precision); };
  const auto terms = static_cast<double>(gemm.k * gemm.type.components);
  const double of_c = gemm.beta != 0.0 ? std::abs(gemm.beta) * largest(gemm.stored_c()) : 0;
  const double scale = std::abs(gemm.alpha) * terms * largest(gemm.stored_a()) * largest(gemm.stored_b()) + of_c;
  const double epsilon = gemm.type.is_double() ? DBL_EPSILON : FLT_EPSILON;
  return {gemm.stored_c().as_rows(), gemm.type.precision, scale, 8 * epsilon * std::sqrt(terms)};
}

}  // namespace clstream::core::gemm
