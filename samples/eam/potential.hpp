// Reads a one-element EAM potential in DYNAMO's funcfl format.
#pragma once

#include <filesystem>
#include <istream>
#include <vector>

namespace eam {

struct Potential {
  double mass = 0;
  double lattice_constant = 0;
  double density_step = 0;
  double distance_step = 0;
  double cutoff = 0;
  std::vector<double> embedding_energy;  // at multiples of density_step
  std::vector<double> effective_charge;  // at multiples of distance_step
  std::vector<double> density;           // likewise
};

// Both throw an error that names the line and the cause.
Potential parse_potential(std::istream& text);
Potential read_potential(const std::filesystem::path& path);

// Cu_u3.eam, in the folder that LAMMPS_POTENTIALS names or else where Debian's lammps-data puts it.
std::filesystem::path benchmark_potential_path();

}  // namespace eam
