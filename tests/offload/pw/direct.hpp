// CP2K's eleven entries against direct sums, as cp2k_pw.h describes them.
#pragma once

#include <clstream/cp2k_pw.h>

#include <algorithm>
#include <array>
#include <complex>
#include <numbers>
#include <numeric>
#include <random>

#include "support.hpp"

using Complex = std::complex<double>;
using Field = std::vector<Complex>;
using Sizes = std::array<int, 3>;

inline Field pass(const Field& in, size_t n, bool is_forward) {
  const size_t m = in.size() / n;
  Field roots(n);
  for (size_t j = 0; j < n; ++j) roots[j] = std::polar(1.0, (is_forward ? -2 : 2) * std::numbers::pi * j / n);
  Field out(in.size());
  for (size_t s = 0; s < m; ++s) {
    for (size_t k = 0; k < n; ++k) {
      Complex& sum = out[is_forward ? k + n * s : s + m * k];
      for (size_t t = 0; t < n; ++t) sum += in[is_forward ? s + m * t : t + n * s] * roots[t * k % n];
    }
  }
  return out;
}
inline Field forward(const Field& in, int n) { return pass(in, n, true); }
inline Field backward(const Field& in, int n) { return pass(in, n, false); }

inline const double* doubles(const Field& field) { return reinterpret_cast<const double*>(field.data()); }

// `call` fills an array of Ts, and nothing behind it.
template <class T>
void check_result(const char* entry, const Field& expected, const auto& call) {
  std::vector<T> found(expected.size() + 1, T(NAN));
  call(reinterpret_cast<double*>(found.data()));
  double largest = 0;
  for (const Complex value : expected) largest = std::max(largest, std::abs(value));
  size_t wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const Complex value = std::is_same_v<T, double> ? expected[i].real() : expected[i];
    wrong += std::abs(found[i] - value) <= 1e-13 * largest ? 0 : 1;
  }
  CHECK_MESSAGE(wrong == 0, std::string(entry));
  CHECK(std::isnan(std::real(found.back())));
}

class Problem {
public:
  Problem(Sizes sizes, unsigned seed) : n_(sizes), random_(seed), values_(size_t{1} * n_[0] * n_[1] * n_[2]) {
    std::uniform_real_distribution<double> draw(-1, 1);
    for (Complex& value : values_) real_.push_back((value = {draw(random_), draw(random_)}).real());
    after_z_ = forward(Field(real_.begin(), real_.end()), n_[2]);
    after_y_ = forward(after_z_, n_[1]);
  }

  void check_slabs_and_pencils() const {
    const int* n = n_.data();
    const double* in = doubles(values_);
    check_result<Complex>("cf", after_z_, [&](double* out) { pw_gpu_cf(real_.data(), out, n); });
    check_result<Complex>("cff", after_y_, [&](double* out) { pw_gpu_cff(real_.data(), out, n); });
    check_result<double>("fc", backward(values_, n[2]), [&](double* out) { pw_gpu_fc(in, out, n); });
    check_result<double>("ffc", backward(backward(values_, n[1]), n[2]), [&](double* out) { pw_gpu_ffc(in, out, n); });
    for (const int sign : {1, -1})
      check_result<Complex>("f", pass(values_, n[0], sign > 0),
                            [&](double* out) { pw_gpu_f(in, out, sign, n[0], rays()); });
  }

  // Some of the points, in random order. With two maps, the second need not mirror the first, and they share one point.
  std::vector<int> random_map(double share, int map_count) {
    std::vector<int> map(values_.size());
    std::iota(map.begin(), map.end(), 0);
    std::ranges::shuffle(map, random_);
    map.resize(std::max<size_t>(static_cast<size_t>(share * map.size()) / map_count, 1) * map_count);
    if (map_count == 2) map[map.size() / 2] = map[0];
    return map;
  }

  void check_whole_grid(const std::vector<int>& map, int map_count) const {
    const int count = static_cast<int>(map.size()) / map_count;
    check_result<Complex>("cfffg", gathered(forward(after_y_, n_[0]), map, count),
                          [&](double* out) { pw_gpu_cfffg(real_.data(), out, map.data(), n_.data(), count, scale); });
    check_result<double>(
        "sfffc", backward(backward(backward(scattered(map, count), n_[0]), n_[1]), n_[2]),
        [&](double* out) { pw_gpu_sfffc(doubles(values_), out, map.data(), n_.data(), count, map_count, scale); });
  }

  void check_rays(const std::vector<int>& map, int map_count) const {
    const int count = static_cast<int>(map.size()) / map_count;
    const double* in = doubles(values_);
    check_result<Complex>("fg", gathered(forward(values_, n_[0]), map, count),
                          [&](double* out) { pw_gpu_fg(in, out, map.data(), n_.data(), rays(), count, scale); });
    check_result<Complex>("sf", backward(scattered(map, count), n_[0]), [&](double* out) {
      pw_gpu_sf(in, out, map.data(), n_.data(), rays(), count, map_count, scale);
    });
  }

  // No real result depends on the imaginary part of a point that is its own mirror image.
  void check_own_mirrors(double rubbish) const {
    const auto spoiled = [&](Sizes sizes) {
      Field field = values_;
      for (int i = 0; i < std::ssize(field); ++i) {
        const auto is_own_mirror = [](int index, int size) { return 2 * index % size == 0; };
        if (is_own_mirror(i, sizes[0]) && is_own_mirror(i / sizes[0], sizes[1]) &&
            is_own_mirror(i / sizes[0] / sizes[1], sizes[2]))
          field[i].imag(rubbish);
      }
      return field;
    };
    const int* n = n_.data();
    check_result<double>("fc", backward(values_, n[2]), [&](double* out) {
      pw_gpu_fc(doubles(spoiled({n[2], 1, 1})), out, n);
    });
    check_result<double>("ffc", backward(backward(values_, n[1]), n[2]), [&](double* out) {
      pw_gpu_ffc(doubles(spoiled({n[1], n[2], 1})), out, n);
    });
    std::vector<int> map(values_.size());
    std::iota(map.begin(), map.end(), 0);
    check_result<double>("sfffc", backward(backward(backward(values_, n[0]), n[1]), n[2]), [&](double* out) {
      pw_gpu_sfffc(doubles(spoiled(n_)), out, map.data(), n, static_cast<int>(map.size()), 1, 1);
    });
  }

  void check_all() {
    INFO(n_[0], "x", n_[1], "x", n_[2]);
    check_slabs_and_pencils();
    for (const double rubbish : {double{NAN}, double{INFINITY}, 1e30}) check_own_mirrors(rubbish);
    for (const int map_count : {1, 2}) {
      const std::vector<int> map = random_map(map_count == 1 ? 1 : 0.6, map_count);
      check_whole_grid(map, map_count);
      check_rays(map, map_count);
    }
  }

private:
  static constexpr double scale = 0.37;

  [[nodiscard]] int rays() const { return n_[1] * n_[2]; }

  static Field gathered(const Field& spectrum, const std::vector<int>& map, int count) {
    Field waves(count);
    for (int g = 0; g < count; ++g) waves[g] = scale * spectrum[map[g]];
    return waves;
  }

  [[nodiscard]] Field scattered(const std::vector<int>& map, int count) const {
    Field spectrum(values_.size());
    for (int g = 0; g < std::ssize(map); ++g)
      spectrum[map[g]] = scale * (g < count ? values_[g] : std::conj(values_[g - count]));
    return spectrum;
  }

  Sizes n_;
  std::mt19937 random_;
  Field values_, after_z_, after_y_;
  std::vector<double> real_;
};
