#include "preload/pw_grids.hpp"

#include "preload/cp2k_host.hpp"

namespace clstream::core::pw {
namespace {

using Mapping = void(WaveField*, FortranArray<3>*, const double* scale);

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

std::optional<GridShape> GridShape::of(const RealField& real, const WaveField& waves) {
  constexpr size_t most_points = 1 << 29;  // of FFTs of any length
  const size_t points = real.array.packed_size(sizeof(double));
  const size_t wave_count = waves.array.packed_size(sizeof(Complex));
  if (real.grid != waves.grid || wave_count == 0 || wave_count > points || points >= most_points) return std::nullopt;
  GridShape shape{{}, static_cast<int>(wave_count)};
  std::ranges::transform(real.array.axes, shape.sizes.begin(),
                         [](auto axis) { return static_cast<int>(axis.length()); });
  return shape;
}

std::vector<int> ask_for_map(const Caught& caught, const GridShape& shape, const WaveField& waves) {
  const size_t wave_count = shape.wave_count;
  std::vector<int> map(wave_count);
  std::vector<Complex> cube(shape.point_count());
  std::vector<Complex> line(wave_count);
  FortranArray<3> of_cube = descriptor_of(cube, shape.sizes);
  WaveField of_line = waves;
  of_line.array.data = line.data();

  for (size_t point = 0; point < cube.size(); ++point) cube[point] = static_cast<double>(point);
  reinterpret_cast<Mapping*>(entry_of_cp2k(caught, "__pw_methods_MOD_pw_gather_s_c1d_c3d"))(&of_line, &of_cube,
                                                                                            nullptr);
  std::ranges::transform(line, map.begin(), [](Complex point) { return static_cast<int>(point.real()); });

  for (size_t wave = 0; wave < wave_count; ++wave) line[wave] = {static_cast<double>(wave), 1};
  reinterpret_cast<Mapping*>(entry_of_cp2k(caught, "__pw_methods_MOD_pw_scatter_s_c1d_c3d"))(&of_line, &of_cube,
                                                                                             nullptr);
  for (size_t point = 0; point < cube.size(); ++point) {
    if (cube[point].imag() >= 0) continue;
    map.resize(2 * wave_count, -1);
    map.at(wave_count + static_cast<size_t>(cube[point].real())) = static_cast<int>(point);
  }
  return std::ranges::min(map) >= 0 ? map : std::vector<int>();
}

}  // namespace clstream::core::pw
