#include "preload/pw_grids.hpp"

#include "preload/cp2k_host.hpp"

namespace clstream::core::pw {
namespace {

using Mapping = void(WaveField*, FortranArray<3>*, const double* scale);

Sizes sizes_of(const RealField& real) {
  Sizes sizes{};
  std::ranges::transform(real.array.axes, sizes.begin(), [](auto axis) { return static_cast<int>(axis.length()); });
  return sizes;
}

FortranArray<3> descriptor_of(std::vector<Complex>& cube, const Sizes& sizes) {
  FortranArray<3> array{cube.data(), 0, sizeof(Complex), 0, 3, FortranArray<3>::complex_type, 0, sizeof(Complex), {}};
  ptrdiff_t stride = 1;
  for (size_t i = 0; i < sizes.size(); stride *= sizes[i++]) {
    array.axes[i] = {stride, 1, sizes[i]};
    array.offset -= stride;
  }
  return array;
}

}  // namespace

bool GridMap::fits(const RealField& real, const WaveField& waves) const {
  return real.grid == waves.grid && real.array.packed_size(sizeof(double)) > 0 && sizes_of(real) == sizes &&
         std::cmp_equal(waves.array.packed_size(sizeof(Complex)), wave_count);
}

std::shared_ptr<const GridMap> ask_for_map(const Caught& caught, const RealField& real, const WaveField& waves) {
  constexpr size_t most_points = 1 << 29;
  const size_t wave_count = waves.array.packed_size(sizeof(Complex));
  GridMap map{sizes_of(real), static_cast<int>(wave_count), {}};
  if (wave_count == 0 || !map.fits(real, waves) || map.point_count() >= most_points) return nullptr;
  std::vector<Complex> cube(map.point_count());
  std::vector<Complex> line(wave_count);
  FortranArray<3> of_cube = descriptor_of(cube, map.sizes);
  WaveField of_line = waves;
  of_line.array.data = line.data();

  for (size_t point = 0; point < cube.size(); ++point) cube[point] = static_cast<double>(point);
  reinterpret_cast<Mapping*>(entry_of_cp2k(caught, "__pw_methods_MOD_pw_gather_s_c1d_c3d"))(&of_line, &of_cube,
                                                                                            nullptr);
  for (const Complex point : line) map.points.push_back(static_cast<int>(point.real()));

  for (size_t wave = 0; wave < wave_count; ++wave) line[wave] = {static_cast<double>(wave), 1};
  reinterpret_cast<Mapping*>(entry_of_cp2k(caught, "__pw_methods_MOD_pw_scatter_s_c1d_c3d"))(&of_line, &of_cube,
                                                                                             nullptr);
  for (size_t point = 0; point < cube.size(); ++point) {
    if (cube[point].imag() >= 0) continue;
    map.points.resize(2 * wave_count, -1);
    map.points.at(wave_count + static_cast<size_t>(cube[point].real())) = static_cast<int>(point);
  }
  return std::ranges::min(map.points) >= 0 ? std::make_shared<GridMap>(std::move(map)) : nullptr;
}

}  // namespace clstream::core::pw
