// The LAMMPS EAM benchmark on an OpenCL device. See README.md.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cstdio>
#include <string>

#include "simulation.hpp"

namespace {

struct Options {
  int cells = 20;
  int steps = 100;
  int lanes = 0;
  std::string lists = "full";
  std::string potential = eam::benchmark_potential_path();
  std::string data_file;
};

void print(int step, const eam::Observables& observables) {
  std::printf("step %d: potential energy %.15g eV, pressure %.15g bar\n", step, observables.potential_energy,
              observables.pressure);
}

void run(const Options& options) {
  const eam::Potential potential = eam::read_potential(options.potential);
  const eam::Crystal crystal = eam::hot_crystal(potential, options.cells);
  if (!options.data_file.empty()) eam::write_lammps_data(crystal, options.data_file);
  eam::Simulation simulation(potential, crystal, {.half_lists = options.lists == "half", .lanes = options.lanes});
  std::printf("%zu atoms, %s lists, on %s\n", crystal.positions.size(), options.lists.c_str(),
              clstream::device_info().name);
  print(0, simulation.measure());
  const auto start = std::chrono::steady_clock::now();
  const int rebuilds = simulation.run(options.steps);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  print(options.steps, simulation.measure());
  std::printf("%d steps with %d list rebuilds took %.2f ms\n", options.steps, rebuilds, time.count());
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Runs the LAMMPS EAM benchmark: an fcc metal that starts at 1600 K, at constant energy.");
  app.option_defaults()->always_capture_default();
  app.add_option("--cells", options.cells, "Cells of four atoms along each edge of the box")->check(CLI::Range(1, 200));
  app.add_option("--steps", options.steps, "Steps of 0.005 ps")->check(CLI::Range(0, 1000000000));
  app.add_option("--lists", options.lists, "Full neighbour lists, or half lists with atomic adds")
      ->transform(CLI::IsMember({"full", "half"}, CLI::ignore_case));
  app.add_option("--potential", options.potential, "A funcfl file, such as Cu_u3.eam of the package lammps-data");
  app.add_option("--lanes", options.lanes, "Work-items per atom; 0 suits the device")
      ->check(CLI::IsMember({0, 1, 2, 4, 8, 16, 32}));
  app.add_option("--write-data", options.data_file, "Also writes the start state to this LAMMPS data file");
  CLI11_PARSE(app, argc, argv);
  run(options);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "eam: %s\n", error.what());
  return 1;
}
