// Turns a potential's tables into the piecewise cubics that LAMMPS's pair_style eam evaluates.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace eam {

// The coefficients of 1, t, t^2 and t^3, where t runs from 0 to 1 between two points of a table.
using Cubic = std::array<double, 4>;

// Finite differences, of the highest order that fits between the ends.
inline double slope_at(std::span<const double> f, size_t i) {
  if (i == 0) return f[1] - f[0];
  if (i == f.size() - 1) return f[i] - f[i - 1];
  if (i == 1 || i == f.size() - 2) return (f[i + 1] - f[i - 1]) / 2;
  return (f[i - 2] - f[i + 2] + 8 * (f[i + 1] - f[i - 1])) / 12;
}

// LAMMPS drops the last point of a funcfl table, which changes the slopes near the cutoff.
inline size_t cubic_count(std::span<const double> table) { return table.size() - 2; }

inline std::vector<Cubic> hermite_spline(std::span<const double> table) {
  std::vector<Cubic> cubics(cubic_count(table));
  const std::span<const double> f = table.first(cubics.size() + 1);
  for (size_t i = 0; i < cubics.size(); ++i) {
    const double rise = f[i + 1] - f[i];
    const double left = slope_at(f, i);
    const double right = slope_at(f, i + 1);
    cubics[i] = {f[i], left, 3 * rise - 2 * left - right, left + right - 2 * rise};
  }
  return cubics;
}

}  // namespace eam
