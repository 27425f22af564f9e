#include "crystal.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <random>
#include <stdexcept>

#include "units.hpp"

namespace eam {
namespace {

constexpr double start_temperature = 1600;

std::vector<Double4> fcc_sites(int cells_per_edge, double lattice_constant) {
  const int planes = 2 * cells_per_edge;
  const double spacing = lattice_constant / 2;
  std::vector<Double4> sites;
  for (int z = 0; z < planes; ++z) {
    for (int y = 0; y < planes; ++y) {
      for (int x = (y + z) % 2; x < planes; x += 2) sites.push_back({x * spacing, y * spacing, z * spacing, 0});
    }
  }
  return sites;
}

// The standard fixes the engine's output, but not that of its distributions.
std::vector<Double4> random_velocities_without_drift(size_t count) {
  std::mt19937 engine(376847);
  std::vector<Double4> velocities(count);
  for (int axis = 0; axis < 3; ++axis) {
    double sum = 0;
    for (Double4& velocity : velocities) {
      velocity[axis] = std::ldexp(engine(), -32);
      sum += velocity[axis];
    }
    for (Double4& velocity : velocities) velocity[axis] -= sum / count;
  }
  return velocities;
}

void scale_to_temperature(std::vector<Double4>& velocities, double mass, double temperature) {
  double squares = 0;
  for (const Double4& v : velocities) squares += v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
  const double degrees_of_freedom = 3.0 * (velocities.size() - 1);
  const double scale =
      std::sqrt(degrees_of_freedom * boltzmann * temperature / (ev_per_mass_speed_squared * mass * squares));
  for (Double4& velocity : velocities) {
    for (double& component : velocity) component *= scale;
  }
}

void write_section(std::ostream& file, const char* heading, const char* atom_type, const std::vector<Double4>& rows) {
  file << '\n' << heading << "\n\n";
  size_t id = 0;
  for (const Double4& row : rows) file << ++id << atom_type << ' ' << row[0] << ' ' << row[1] << ' ' << row[2] << '\n';
}

}  // namespace

Crystal hot_crystal(const Potential& potential, int cells_per_edge) {
  Crystal crystal;
  crystal.edge = cells_per_edge * potential.lattice_constant;
  crystal.mass = potential.mass;
  crystal.positions = fcc_sites(cells_per_edge, potential.lattice_constant);
  crystal.velocities = random_velocities_without_drift(crystal.positions.size());
  scale_to_temperature(crystal.velocities, crystal.mass, start_temperature);
  return crystal;
}

void write_lammps_data(const Crystal& crystal, const std::filesystem::path& path) {
  std::ofstream file(path);
  file.precision(17);
  file << "Start state of clstream's eam sample\n\n" << crystal.positions.size() << " atoms\n1 atom types\n\n";
  for (const char axis : {'x', 'y', 'z'}) file << "0 " << crystal.edge << ' ' << axis << "lo " << axis << "hi\n";
  file << "\nMasses\n\n1 " << crystal.mass << '\n';
  write_section(file, "Atoms # atomic", " 1", crystal.positions);
  write_section(file, "Velocities", "", crystal.velocities);
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path.string() + ": " + std::strerror(errno));
}

}  // namespace eam
