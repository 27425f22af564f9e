// The start state: a periodic cube of fcc cells, with random velocities.
#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "potential.hpp"

namespace eam {

using Double4 = std::array<double, 4>;  // as in the kernels; a vector leaves the last element 0

struct Crystal {
  double edge = 0;
  double mass = 0;
  std::vector<Double4> positions;
  std::vector<Double4> velocities;
};

// At the benchmark's 1600 K, with no net momentum. The random numbers are the same on every platform.
Crystal hot_crystal(const Potential& potential, int cells_per_edge);

// For LAMMPS's read_data, with enough digits to restore every bit.
void write_lammps_data(const Crystal& crystal, const std::filesystem::path& path);

}  // namespace eam
