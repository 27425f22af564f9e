#include "offload/pw/kernels.hpp"

#include "programs/self_test.hpp"

namespace clstream::core::pw {
namespace {

// Three waves and their conjugates on a tiny grid. The numbers are small and whole, so all results are exact.
struct KnownWaves {
  static constexpr int nx = 4, ny = 3, nz = 5, points = nx * ny * nz, half_points = (nx / 2 + 1) * ny * nz;
  static constexpr int count = 3;
  static constexpr double scale = 2;

  KnownWaves() {
    std::vector<Complex> whole(points);
    for (int g = 0; g < count; ++g) whole[map[g]] = scale * waves[g];
    for (int g = 0; g < count; ++g) whole[map[count + g]] = scale * std::conj(waves[g]);
    for (int i = 0; i < points; ++i) {
      const int mirror = (nx - i % nx) % nx + nx * ((ny - i / nx % ny) % ny + ny * ((nz - i / nx / ny) % nz));
      all_points.push_back(i);
      gathered.push_back(scale * whole[i]);
      hermitian.push_back(scale / 2 * (whole[i] + std::conj(whole[mirror])));
      real.emplace_back(whole[i].real());
      const bool is_own_mirror_in_plane = 2 * i % nx == 0 && i / nx % ny == 0;
      with_real_mirrors.push_back(scale * (is_own_mirror_in_plane ? real.back() : whole[i]));
    }
  }

  std::vector<Complex> waves{{1, 2}, {3, -4}, {5, 6}};
  std::vector<int> map{7, 0, 22, 59, 0, 13};
  std::vector<int> all_points;
  std::vector<Complex> gathered, hermitian, real, with_real_mirrors;

  [[nodiscard]] bool are_moved_rightly(const Kernels& kernels) const;
};

bool KnownWaves::are_moved_rightly(const Kernels& kernels) const {
  Device& device = kernels.stream.device();
  const Buffer identity(all_points, device);
  const Buffer entries(std::vector(points, -1), device);
  const Buffer given(waves, device);
  const Buffer<Complex> spectrum(points, device);
  const Buffer<Complex> result(points, device);
  const Buffer<double> reals(points, device);
  const auto yields = [&](const std::vector<Complex>& expected, Kernel& kernel, const auto&... arguments) {
    kernels.run(kernel, {0, points}, arguments..., result);
    return result.to_vector(kernels.stream) == expected;
  };
  kernels.run(kernels.invert_map, {0, map.size()}, Buffer(map, device), entries);
  kernels.run(kernels.scatter, {0, points}, entries, count, scale, given, spectrum);
  kernels.run(kernels.real_parts, {0, points}, spectrum, reals);
  if (!yields(gathered, kernels.gather, identity, scale, spectrum) || !yields(real, kernels.widen, reals)) return false;
  kernels.run(kernels.make_own_mirrors_real, {0, size_t{4} * nz}, nx, ny, spectrum);
  if (!yields(with_real_mirrors, kernels.gather, identity, scale, spectrum)) return false;
  kernels.run(kernels.scatter_half, {0, half_points}, entries, count, scale, nx, ny, nz, given, spectrum);
  return yields(hermitian, kernels.gather_half, identity, scale, nx, ny, nz, spectrum);
}

}  // namespace

Kernels::Kernels(Stream& stream) : stream(stream) {
  require_self_test(stream.device(), source, [&](Stream& /*unused*/) { return KnownWaves().are_moved_rightly(*this); });
}

}  // namespace clstream::core::pw
