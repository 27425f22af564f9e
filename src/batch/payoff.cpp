#include "batch/payoff.hpp"

namespace clstream::core {
namespace {

// Beside a GPU, the compile takes a core that the products do not need, so any shape in real use is worth it.
double share_on_gpu(const Job& job) {
  constexpr double products_in_real_use = 1e4;
  constexpr double flops_in_real_use = 1e9;
  return std::max(job.count() / products_in_real_use, job.flops() / flops_in_real_use);
}

// All in seconds of one core. The kernel will serve the rest of this run, and later ones from the cache, so what has
// been lost so far is taken for a tenth of what is to be saved.
double share_on_cpu(const Job& job) {
  constexpr double saved_per_product = 2e-8;
  constexpr double saved_per_flop = 1.5e-11;
  constexpr double compile = 2;
  constexpr double future_use = 10;
  return future_use * (saved_per_product * job.count() + saved_per_flop * job.flops()) / compile;
}

}  // namespace

double share_of_own_kernels_price(const Hardware& hardware, const Job& job) {
  return hardware.is_cpu() ? share_on_cpu(job) : share_on_gpu(job);
}

bool is_large(const Job& job) { return share_on_gpu(job) >= 0.1; }

}  // namespace clstream::core
