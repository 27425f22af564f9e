#include "simulation.hpp"

#include <cmath>
#include <stdexcept>

#include "units.hpp"

namespace eam {
namespace {

constexpr double timestep = 0.005;

std::vector<double> pair_energy_times_distance(const Potential& potential) {
  std::vector<double> table = potential.effective_charge;
  for (double& value : table) value = hartree_times_bohr * value * value;
  return table;
}

}  // namespace

Simulation::Simulation(const Potential& potential, const Crystal& crystal, Method method)
    : mass_(crystal.mass),
      volume_(std::pow(crystal.edge, 3)),
      program_(potential, crystal, method),
      embedding_spline_(hermite_spline(potential.embedding_energy)),
      density_spline_(hermite_spline(potential.density)),
      pair_spline_(hermite_spline(pair_energy_times_distance(potential))),
      positions_(crystal.positions),
      velocities_(crystal.velocities) {
  forces_.zero();
  densities_.zero();
  motion_.zero();
  neighbours_.build(positions_);
  step(0);  // moves nothing, but finds the forces and lets drivers that compile at first launch do so
  clstream::StreamView().sync();
}

int Simulation::run(int steps) {
  int rebuilds = 0;
  for (int done = 0; done < steps; ++done) rebuilds += step(timestep) ? 1 : 0;
  clstream::StreamView().sync();
  return rebuilds;
}

bool Simulation::step(double time) {
  const double speed_per_force = time / 2 / (mass_ * ev_per_mass_speed_squared);
  kick_(program_.atoms, velocities_, forces_, speed_per_force);
  drift_(program_.atoms, positions_, velocities_, time, neighbours_.listed_positions(), motion_);
  const bool rebuilt = rebuild_lists_if_stale();
  compute_forces();
  kick_(program_.atoms, velocities_, forces_, speed_per_force);
  return rebuilt;
}

// The only wait for the device in a step that keeps its lists.
bool Simulation::rebuild_lists_if_stale() {
  const Motion motion = motion_.to_vector().front();
  if (motion == Motion::within_skin) return false;
  if (motion == Motion::unstable)
    throw std::runtime_error("the run is unstable: an atom crossed the cutoff in one step");
  motion_.zero();
  neighbours_.build(positions_);
  return true;
}

void Simulation::compute_forces() {
  const size_t items = program_.atoms * program_.lanes;
  const Lists& lists = neighbours_.lists();
  add_densities_(items, positions_, lists.rows, lists.row_sizes, lists.row_capacity, lists.close_rows, lists.close_ends,
                 density_spline_, densities_);
  embed_(program_.atoms, densities_, embedding_spline_, positions_, embedding_energies_, forces_);
  add_forces_(items, positions_, lists.close_rows, lists.close_ends, lists.row_capacity, density_spline_, pair_spline_,
              forces_);
}

Observables Simulation::measure() const {
  const clstream::Buffer<Double4> shares(program_.atoms);
  const Lists& lists = neighbours_.lists();
  const clstream::Kernel measure = program_.code.kernel("measure");
  measure(program_.atoms, positions_, lists.rows, lists.row_sizes, lists.row_capacity, density_spline_, pair_spline_,
          embedding_energies_, velocities_, shares);
  double energy = 0;
  double virial = 0;
  double squared_speeds = 0;
  for (const Double4& share : shares.to_vector()) {
    energy += share[0];
    virial += share[1];
    squared_speeds += share[2];
  }
  const double twice_kinetic_energy = ev_per_mass_speed_squared * mass_ * squared_speeds;
  return {energy, (twice_kinetic_energy + virial) / (3 * volume_) * bars_per_ev_per_volume};
}

}  // namespace eam
