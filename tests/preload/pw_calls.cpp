#include <complex>
#include <numbers>
#include <random>

#include "calls.hpp"
#include "mock_pw.hpp"

namespace {

constexpr std::array<int, 3> grid_sizes{6, 5, 3};
constexpr int grid_points = 6 * 5 * 3;

std::array<int, 3> place_of(int point) { return {point % 6, point / 6 % 5, point / 30}; }

int mirror_of(int point) {
  const auto [x, y, z] = place_of(point);
  return (6 - x) % 6 + (5 - y) % 5 * 6 + (3 - z) % 3 * 30;
}

std::complex<double> wave_at(int frequency, int point) {
  double turns = 0;
  for (int i = 0; i < 3; ++i) turns += 1.0 * place_of(frequency)[i] * place_of(point)[i] / grid_sizes[i];
  return std::polar(1.0, 2 * std::numbers::pi * turns);
}

// Its waves come in an order of their own.
mock::Grid grid_of(const PwGrid& wanted) {
  mock::Grid grid{wanted.is_local, {}, {}};
  for (int point = 0; point < grid_points; ++point) {
    if (!wanted.is_half_space || point <= mirror_of(point)) grid.points.push_back(point);
  }
  std::shuffle(grid.points.begin(), grid.points.end(), std::mt19937(wanted.seed));
  if (wanted.is_half_space) std::ranges::transform(grid.points, std::back_inserter(grid.mirrors), mirror_of);
  return grid;
}

// By direct sums, as pairs of reals.
std::vector<double> waves_of(const std::vector<double>& real, const mock::Grid& grid) {
  std::vector<double> waves;
  for (const int frequency : grid.points) {
    std::complex<double> sum = 0;
    for (int point = 0; point < grid_points; ++point) sum += real[point] * std::conj(wave_at(frequency, point));
    waves.insert(waves.end(), {sum.real() / grid_points, sum.imag() / grid_points});
  }
  return waves;
}

char server_of_transform(const std::vector<double>& expected, std::vector<double>& found,
                         const std::function<void()>& call) {
  mock_answer.arrays = {expected};
  std::ranges::fill(found, NAN);
  return server_of([&] {
    call();
    return std::ranges::equal(found, expected, [](double one, double other) { return std::abs(one - other) < 1e-13; });
  });
}

}  // namespace

// Every grid has the same address.
std::string make_pw_calls(const std::optional<PwGrid>& new_grid, int count) {
  static mock::Grid grid;
  if (mock::Grid* address = &grid; new_grid) {
    grid = grid_of(*new_grid);
    __pw_grids_MOD_pw_grid_create_local(&address);
  }
  std::vector<double> values(grid_points);
  for (int point = 0; point < grid_points; ++point) values[point] = std::sin(point * point);
  const std::vector<double> spectrum = waves_of(values, grid);
  std::vector<double> real = values;
  std::vector<double> waves = spectrum;
  mock::Field<3> of_real{descriptor_of<3>(real.data(), 8, grid_sizes), &grid};
  mock::Field<1> of_waves{descriptor_of<1>(waves.data(), 16, {static_cast<int>(grid.points.size())}), &grid};
  std::string servers;
  for (int call = 0; call < count; ++call) {
    std::ranges::copy(values, real.begin());
    std::ranges::copy(spectrum, waves.begin());
    servers +=
        call % 2 == 0
            ? server_of_transform(spectrum, waves,
                                  [&] { __pw_methods_MOD_fft_wrap_pw1pw2_r3d_c1d_rs_gs(&of_real, &of_waves, nullptr); })
            : server_of_transform(
                  values, real, [&] { __pw_methods_MOD_fft_wrap_pw1pw2_c1d_r3d_gs_rs(&of_waves, &of_real, nullptr); });
  }
  return servers;
}
