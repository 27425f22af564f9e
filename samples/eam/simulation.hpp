// Integrates at constant energy on the default device's default stream.
#pragma once

#include <clstream/clstream.hpp>

#include "neighbours.hpp"
#include "program.hpp"
#include "spline.hpp"

namespace eam {

struct Observables {
  double potential_energy;  // eV
  double pressure;          // bar
};

class Simulation {
public:
  // Returns with every kernel of a step compiled and the device idle.
  Simulation(const Potential& potential, const Crystal& crystal, Method method);

  // Returns when the steps are done, with the number of times that they rebuilt the lists.
  int run(int steps);
  [[nodiscard]] Observables measure() const;

private:
  bool step(double time);
  bool rebuild_lists_if_stale();
  void compute_forces();

  double mass_, volume_;
  Program program_;
  clstream::Kernel kick_ = program_.code.kernel("kick");
  clstream::Kernel drift_ = program_.code.kernel("drift");
  clstream::Kernel add_densities_ = program_.code.kernel("add_densities");
  clstream::Kernel embed_ = program_.code.kernel("embed");
  clstream::Kernel add_forces_ = program_.code.kernel("add_forces");
  Neighbours neighbours_{program_};
  clstream::Buffer<Cubic> embedding_spline_, density_spline_, pair_spline_;
  clstream::Buffer<Double4> positions_, velocities_;
  clstream::Buffer<Double4> forces_{program_.atoms};
  clstream::Buffer<double> densities_{program_.atoms};
  clstream::Buffer<double> embedding_energies_{program_.atoms};
  clstream::Buffer<Motion> motion_{1};
};

}  // namespace eam
