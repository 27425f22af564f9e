#include "ops/batch/payoff.hpp"

#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

// Beside a GPU, the compile takes a core that the products do not need, so any shape in real use is worth it.
double share_on_gpu(const Products& products) {
  constexpr double products_in_real_use = 1e4;
  constexpr double flops_in_real_use = 1e9;
  return std::max(products.count() / products_in_real_use, products.flops() / flops_in_real_use);
}

// All in seconds of one core. The kernel will serve the rest of this run, and later ones from the cache, so what has
// been lost so far is taken for a tenth of what is to be saved.
double share_on_cpu(const Products& products) {
  constexpr double saved_per_product = 2e-8;
  constexpr double saved_per_flop = 1.5e-11;
  constexpr double compile = 2;
  constexpr double future_use = 10;
  return future_use * (saved_per_product * products.count() + saved_per_flop * products.flops()) / compile;
}

}  // namespace

// Where ranks share a GPU, its copies and turns take far longer than these kernels, so a faster one saves little.
double share_of_own_kernels_price(const Hardware& hardware, const Products& products) {
  return hardware.is_cpu() ? share_on_cpu(products) : share_on_gpu(products) / (is_gpu_shared ? 20 : 1);
}

bool is_large(const Products& products) { return share_on_gpu(products) >= 0.1; }

}  // namespace clstream::core
