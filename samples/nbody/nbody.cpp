// All-pairs molecular dynamics of a Lennard-Jones cluster, with the data resident on the device.
#include <CLI/CLI.hpp>
#include <clstream/clstream.hpp>
#include <cmath>
#include <cstdio>

namespace {

using Vectors = std::vector<std::array<double, 4>>;

constexpr double dt = 0.002;

// Everything that concerns the device is here. Returns the seconds that the steps took.
double simulate(Vectors& positions, Vectors& velocities, int steps) {
  const auto program = clstream::Program::from_file(SAMPLE_KERNELS, {.defines = {"GROUP=128"}});
  const auto kick = program.kernel("kick");
  const auto drift = program.kernel("drift");
  const clstream::Buffer position(positions);
  const clstream::Buffer velocity(velocities);
  const int n = static_cast<int>(positions.size());
  const clstream::Event start;
  const clstream::Event end;
  start.record();
  for (int step = 0; step < steps; ++step) {
    kick(n, n, dt, position, velocity);
    drift({positions.size(), 128}, n, dt, position, velocity);
  }
  end.record();
  position.download(positions);
  velocity.download(velocities);
  return end.seconds_since(start);
}

// A simple cubic cluster, slightly out of true.
Vectors lattice(int atoms) {
  const int edge = static_cast<int>(std::ceil(std::cbrt(atoms)));
  Vectors positions(atoms);
  for (int i = 0; i < atoms; ++i) {
    for (int axis = 0, rest = i; axis < 3; ++axis, rest /= edge) {
      positions[i][axis] = 1.12 * (rest % edge) + 0.03 * std::sin(3.0 * i + axis);
    }
  }
  return positions;
}

std::array<double, 3> force_on(size_t i, const Vectors& positions) {
  std::array<double, 3> force{};
  for (size_t j = 0; j < positions.size(); ++j) {
    const auto apart = [&](int axis) { return positions[i][axis] - positions[j][axis]; };
    const double r = std::hypot(apart(0), apart(1), apart(2));
    for (int axis = 0; axis < 3 && j != i; ++axis)
      force[axis] += (48 / std::pow(r, 14) - 24 / std::pow(r, 8)) * apart(axis);
  }
  return force;
}

// Takes one more step, and compares it with the host's for a few hundred atoms.
bool next_step_is_right(const Vectors& positions, const Vectors& velocities) {
  Vectors next_positions = positions;
  Vectors next_velocities = velocities;
  simulate(next_positions, next_velocities, 1);
  for (size_t i = 0; i < positions.size(); i += 1 + positions.size() / 300) {
    const auto force = force_on(i, positions);
    for (int axis = 0; axis < 3; ++axis) {
      const double velocity = velocities[i][axis] + dt * force[axis];
      const double error = std::abs(next_velocities[i][axis] - velocity) +
                           std::abs(next_positions[i][axis] - (positions[i][axis] + dt * velocity));
      if (!(error < 1e-11)) return false;
    }
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  int atoms = 2000;
  int steps = 20;
  CLI::App app("All-pairs Lennard-Jones dynamics in double precision.");
  app.add_option("--atoms", atoms)->check(CLI::Range(1, 10'000'000))->capture_default_str();
  app.add_option("--steps", steps)->check(CLI::Range(1, 100'000'000))->capture_default_str();
  CLI11_PARSE(app, argc, argv);

  Vectors positions = lattice(atoms);
  Vectors velocities(atoms);
  bool right = next_step_is_right(positions, velocities);  // which also keeps compiling out of the time
  const double seconds = simulate(positions, velocities, steps);
  right = right && next_step_is_right(positions, velocities);
  std::printf("%s: %d atoms, %d steps in %.4f s, %s\n", clstream::device_info().name, atoms, steps, seconds,
              right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "nbody: %s\n", error.what());
  return 1;
}
