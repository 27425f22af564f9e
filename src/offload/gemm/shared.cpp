#include "offload/gemm/shared.hpp"

#include <cmath>

#include "base/stopwatch.hpp"
#include "offload/gemm/on_host.hpp"
#include "offload/gemm/pipeline.hpp"
#include "offload/gemm/request.hpp"
#include "offload/offer.hpp"
#include "runtime/summary.hpp"

namespace clstream::core::gemm {
namespace {

// The host's piece of a GEMM, and those that the device has still to do.
class Division {
public:
  Division(const Gemm& whole, const CallersBlas& blas) : host_(whole), blas_(blas) {}

  // Cutting the longest dimension leaves the least data to send.
  double divide(double wanted) {
    const Gemm whole = host_;
    const bool along_k = whole.k > 4 * std::max(whole.m, whole.n);
    const auto cut = along_k ? &Gemm::depths : (whole.m > whole.n ? &Gemm::rows : &Gemm::columns);
    const int64_t length = along_k ? whole.k : std::max(whole.m, whole.n);
    const auto for_host = static_cast<int64_t>((1 - wanted) * static_cast<double>(length));
    if (for_host == length) return 0;
    Gemm& device = missing_.emplace_back((whole.*cut)(for_host, length));
    if (along_k && for_host > 0) {
      partial_sum_.resize(whole.m * whole.n * whole.type.bytes());
      device.beta = 0;
      device.c = partial_sum_.data();
      device.ldc = whole.m;
    }
    host_ = (whole.*cut)(0, for_host);
    return 1 - static_cast<double>(for_host) / static_cast<double>(length);
  }

  void run_on_host() const { blas_.multiply(host_); }
  void run_on_device(Device& device) { stream_through_device(device, missing_); }

  void join() const {
    for (const Gemm& piece : missing_) blas_.multiply(piece);
    const size_t column_bytes = host_.m * host_.type.bytes();
    for (size_t j = 0; j * column_bytes < partial_sum_.size(); ++j)
      update_elements(host_.type, host_.stored_c().at(0, j), column_bytes, 1, &partial_sum_[j * column_bytes]);
  }

private:
  Gemm host_;
  const CallersBlas& blas_;
  std::deque<Gemm> missing_;
  std::vector<std::byte> partial_sum_;  // the device's C, if the cut is along k
};

double share_out(Part& part, const Gemm& gemm, const CallersBlas& blas, std::optional<double> fixed_share) {
  const InsideCall inside;
  if (!fixed_share && part.mode != Mode::forced && is_too_small(gemm)) {
    blas.multiply(gemm);
    return 0;
  }
  Division division(gemm, blas);
  return offer(part, {.request = request_for(gemm, blas, fixed_share),
                      .on_host = [&] { division.run_on_host(); },
                      .on_device = [&](Device& device) { division.run_on_device(device); },
                      .results = [&] { return std::vector{result_of(gemm)}; },
                      .divide = [&](double share) { return division.divide(share); },
                      .join = [&] { division.join(); }});
}

// The product is done, whatever becomes of this.
void report(const Gemm& gemm, double share, double seconds) try {
  if (!has_report()) return;
  const std::string how = share == 0 ? "CPU" : fmt::format("{}% device", 5 * std::lround(20 * share));
  report_host_call(gemm.name(), how, gemm.flops(), seconds);
} catch (const std::exception&) {
  return;
}

}  // namespace

void multiply_shared(Part& part, const Gemm& gemm, const CallersBlas& blas, std::optional<double> fixed_share) {
  if (!gemm.changes_c()) return;
  if (!gemm.has_product()) {
    // Not left to the BLAS, since some read A and B whatever alpha is.
    for (int64_t j = 0; j < gemm.n; ++j)
      update_elements(gemm.type, gemm.stored_c().at(0, j), gemm.m * gemm.type.bytes(), gemm.beta, nullptr);
    return;
  }
  const Stopwatch watch;
  const double share = share_out(part, gemm, blas, fixed_share);
  report(gemm, share, watch.seconds());
}

}  // namespace clstream::core::gemm
