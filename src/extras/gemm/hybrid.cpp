#include "gemm/hybrid.hpp"

#include <atomic>
#include <chrono>

#include "cores.hpp"
#include "gemm/balance.hpp"
#include "gemm/kernels.hpp"
#include "gemm/on_host.hpp"
#include "gemm/pipeline.hpp"

namespace clstream::extras {
namespace {

// A forked child starts anew, since another thread may have held its lock.
Balance& balance() {
  static Balance* instance = nullptr;
  [[maybe_unused]] static const int is_made =
      (instance = new Balance, pthread_atfork(nullptr, nullptr, [] { instance = new Balance; }));
  return *instance;
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() + 1e-9;
}

// By precision, since a device may lack only the higher one.
std::atomic<bool>& given_up(const Gemm& gemm) {
  static std::array<std::atomic<bool>, 2> flags{};
  return flags[is_double(gemm.type) ? 1 : 0];
}

void give_up(const Gemm& gemm, const char* cause) {
  static std::atomic_flag said;
  given_up(gemm) = true;
  if (said.test_and_set()) return;
  if (auto* const hear = on_gemm_trouble.load()) return hear(cause);
  std::fprintf(stderr, "clstream: GEMMs run on the CPU from here on: %s\n", cause);
}

// Null if the CPU is to work alone.
clstream_device* ready_device(const Gemm& gemm, bool forced) try {
  if (!is_call_read_whole()) return nullptr;
  auto* const device = detail::made_by<clstream_device*>(clstream_device_get, device_info().index);
  if (!forced && device_info(device).is_gpu == 0) {
    given_up(gemm) = true;
    return nullptr;
  }
  gemm_kernels(device, gemm.type);
  return device;
} catch (const std::exception& error) {
  give_up(gemm, error.what());
  return nullptr;
}

// Returns the parts that a failure has left undone.
std::deque<Gemm> try_on_device(clstream_device* device, const Gemm& part) {
  // Two calls at a time keep the bus and the device busy. More would only pin more memory.
  static std::array<std::mutex, 2> lanes;
  static std::atomic<unsigned> calls;
  std::deque<Gemm> missing{part};
  try {
    const std::lock_guard lock(lanes[calls++ % lanes.size()]);
    stream_through_device(device, missing);
  } catch (const std::exception& error) {
    give_up(part, error.what());
  }
  return missing;
}

// The device's part and the CPU's. Cutting the longest dimension leaves the least data to send.
struct Division {
  Gemm device, cpu;
  double share;
  std::vector<std::byte> partial_sum;  // the device's C, if the cut is along k

  Division(const Gemm& gemm, double wanted) : device(gemm), cpu(gemm) {
    const bool along_k = gemm.k > 4 * std::max(gemm.m, gemm.n);
    const auto cut = along_k ? &Gemm::depths : (gemm.m > gemm.n ? &Gemm::rows : &Gemm::columns);
    const int64_t length = along_k ? gemm.k : std::max(gemm.m, gemm.n);
    const auto for_cpu = static_cast<int64_t>((1 - wanted) * static_cast<double>(length));
    share = 1 - static_cast<double>(for_cpu) / static_cast<double>(length);
    cpu = (gemm.*cut)(0, for_cpu);
    device = (gemm.*cut)(for_cpu, length);
    if (!along_k || for_cpu == 0) return;
    partial_sum.resize(gemm.m * gemm.n * bytes_of(gemm.type));
    device.beta = 0;
    device.c = partial_sum.data();
    device.ldc = gemm.m;
  }
};

// The BLAS runs on the caller's thread, whose OpenMP team and affinity it expects.
CallTimes run_side_by_side(clstream_device* device, const Division& parts) {
  CallTimes times;
  std::deque<Gemm> missing;
  const auto on_device = [&] { times.device = seconds_of([&] { missing = try_on_device(device, parts.device); }); };
  auto helper = start(parts.share < 1 ? std::launch::async : std::launch::deferred, on_device);
  if (parts.share < 1) times.cpu = seconds_of([&] { multiply_with_blas(parts.cpu); });
  helper.get();
  for (const Gemm& part : missing) multiply_with_blas(part);
  for (int64_t j = 0; !parts.partial_sum.empty() && j < parts.cpu.n; ++j) {
    update_column(parts.cpu.type, parts.cpu.stored_c().at(0, j), parts.cpu.m, 1, parts.device.stored_c().at(0, j));
  }
  return times;
}

// Returns the device's share.
double multiply_shared(const Gemm& gemm, double fixed_share) {
  const bool fixed = fixed_share >= 0;
  if (fixed_share == 0 || given_up(gemm) || (!fixed && Balance::is_trifle(gemm))) return multiply_with_blas(gemm), 0;
  const CancellingDeferred deferred;
  const bool adapts = !fixed && !is_reproducible();
  const bool wants_device = fixed || (adapts ? balance().has_earned_a_device(gemm) : Balance::is_ample(gemm));
  clstream_device* const device = wants_device ? ready_device(gemm, fixed) : nullptr;
  double share = 0;
  if (device != nullptr) share = adapts ? balance().choose(gemm) : (fixed ? fixed_share : 1);
  CallTimes times;
  times.whole = seconds_of([&] {
    if (share == 0) return multiply_with_blas(gemm);
    const Division parts(gemm, share);
    share = parts.share;
    if (share == 0) return multiply_with_blas(gemm);
    times = run_side_by_side(device, parts);
  });
  if (adapts) balance().learn(gemm, share, times);
  return given_up(gemm) ? 0 : share;
}

void report(const Gemm& gemm, double share, double seconds) {
  const std::string how = share == 0 ? "CPU" : fmt::format("{}% device", 5 * std::lround(20 * share));
  clstream_report_work(gemm.name().c_str(), how.c_str(), gemm.flops(), seconds);
}

}  // namespace

HybridSettings HybridSettings::read() {
  return {detail::made_by<double>(clstream_setting_gemm_split), detail::made_by<int>(clstream_report_wanted) != 0};
}

double multiply_hybrid(const Gemm& gemm, const HybridSettings& settings) {
  if (!gemm.changes_c()) return 0;
  if (!gemm.has_product()) {
    // Not left to the BLAS, since some read A and B whatever alpha is.
    for (int64_t j = 0; j < gemm.n; ++j) update_column(gemm.type, gemm.stored_c().at(0, j), gemm.m, gemm.beta, nullptr);
    return 0;
  }
  if (!settings.reports) return multiply_shared(gemm, settings.fixed_share);
  double share = 0;
  const double seconds = seconds_of([&] { share = multiply_shared(gemm, settings.fixed_share); });
  report(gemm, share, seconds);
  return share;
}

}  // namespace clstream::extras
