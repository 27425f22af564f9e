// The device's part of one step of a plane-wave code with ultrasoft pseudopotentials. Each stage is checked on the
// host.
#include <CLI/CLI.hpp>
#include <clstream/fft.hpp>
#include <clstream/gemm.hpp>
#include <cstdio>

#include "model.hpp"

namespace planewave {
namespace {

using clstream::Buffer;
using clstream::Matrix;
using Plan = clstream::SphereFft<Complex>;

constexpr size_t group = 128;
constexpr int slice_count = 256;  // of the G-vectors in newd, so that a few atoms fill a GPU
constexpr double tolerance = 1e-10;

Plan plan_for(int grid, const Sphere& sphere) { return {{grid, grid, grid}, sphere.indices}; }

// Everything that concerns the device is here. All work goes to the default stream.
struct Step {
  const Model& model;
  int points = model.grid * model.grid * model.grid;
  int wave_count = model.band_sphere.size();
  clstream::Program program = clstream::Program::from_file(
      SAMPLE_KERNELS, {.defines = {"GROUP=" + std::to_string(group), "PAIRS=" + std::to_string(pair_count)}});
  Plan plan = plan_for(model.grid, model.band_sphere);
  Buffer<Complex> bands{model.bands}, potential{model.potential}, q{model.q}, density{model.smooth_density};
  Buffer<Vector> waves{model.density_sphere.waves}, atoms{model.atoms};
  Buffer<double> occupations{model.occupations}, d{occupations.size()}, slices{d.size() * slice_count};
  Buffer<Complex> real_space_potential{size_t(points)}, grids{size_t(points) * model.band_count};
  Buffer<Complex> potential_times_bands{bands.size()}, overlap{size_t(model.band_count) * model.band_count};

  explicit Step(const Model& system) : model(system) {
    plan_for(model.grid, model.density_sphere).from_sphere(1, potential, real_space_potential);
  }

  void apply_potential() const {
    plan.from_sphere(model.band_count, bands, grids);
    program.kernel("apply_potential")(clstream_grid{{size_t(points), size_t(model.band_count)}, {group, 1}}, points,
                                      real_space_potential, grids);
    plan.to_sphere(model.band_count, grids, potential_times_bands);
  }

  void form_overlap() const {
    const Matrix psi(bands, wave_count, model.band_count);
    clstream::gemm('C', 'N', 1, psi, psi, 0, Matrix(overlap, model.band_count, model.band_count));
  }

  void addusdens() const {
    program.kernel("addusdens")({waves.size(), group}, model.density_sphere.size(), static_cast<int>(atoms.size()),
                                waves, atoms, q, occupations, density);
  }

  void newd() const {
    program.kernel("newd_slices")(clstream_grid{{slice_count * group, atoms.size()}, {}}, model.density_sphere.size(),
                                  waves, atoms, q, potential, slices);
    program.kernel("newd_total")(d.size(), slice_count, volume, slices, d);
  }
};

// Over about `samples` elements, relative to the size of the expected ones.
template <class T>
double error_of(const std::vector<T>& found, const Model& model, Complex (Model::*expected)(size_t) const) {
  constexpr size_t samples = 200;
  double difference = 0;
  double size = 0;
  for (size_t i = 0; i < found.size(); i += found.size() / samples | 1) {
    const Complex value = (model.*expected)(i);
    difference += std::norm(found[i] - value);
    size += std::norm(value);
  }
  return std::sqrt(difference / size);
}

// The energy of the augmentation charge in the potential is also the sum of the occupations times D.
double identity_error(const Model& model, const Values& density, const std::vector<double>& d) {
  double by_density = 0;
  for (size_t g = 0; g < density.size(); ++g)
    by_density += volume * std::real(std::conj(density[g] - model.smooth_density[g]) * model.potential[g]);
  double by_d = 0;
  double size = 0;
  for (size_t i = 0; i < d.size(); ++i) {
    by_d += model.occupations[i] * d[i];
    size += std::abs(model.occupations[i] * d[i]);
  }
  return std::abs(by_density - by_d) / size;
}

bool run(const Model& model) {
  const Step step(model);
  const std::array stages{&Step::apply_potential, &Step::form_overlap, &Step::addusdens, &Step::newd};
  // The first round compiles.
  for (const auto stage : stages) (step.*stage)();
  step.density.upload(model.smooth_density);
  const std::array<clstream::Event, stages.size() + 1> marks{};
  marks[0].record();
  for (size_t i = 0; i < stages.size(); ++i) {
    (step.*stages[i])();
    marks[i + 1].record();
  }

  const Values density = step.density.to_vector();
  const std::vector<double> d = step.d.to_vector();
  const std::array names{"local potential", "overlap", "addusdens", "newd"};
  const std::array errors{error_of(step.potential_times_bands.to_vector(), model, &Model::potential_times_bands),
                          error_of(step.overlap.to_vector(), model, &Model::overlap),
                          error_of(density, model, &Model::density), error_of(d, model, &Model::d),
                          identity_error(model, density, d)};
  for (size_t i = 0; i < stages.size(); ++i)
    std::printf("%-16s %9.3f ms   error %.1e\n", names[i], 1e3 * marks[i + 1].seconds_since(marks[i]), errors[i]);
  std::printf("%-31s error %.1e\n", "addusdens against newd", errors.back());
  return std::ranges::all_of(errors, [](double error) { return error < tolerance; });
}

}  // namespace
}  // namespace planewave

int main(int argc, char** argv) try {
  int grid = 48;
  int bands = 16;
  int atoms = 8;
  CLI::App app("One step of a plane-wave code");
  app.option_defaults()->always_capture_default();
  app.add_option("--grid", grid, "Points along each edge of the cell")->check(CLI::Range(4, 1024));
  app.add_option("--bands", bands, "Bands in the batch")->check(CLI::Range(1, 10000));
  app.add_option("--atoms", atoms, "Atoms in the cell")->check(CLI::Range(1, 10000));
  CLI11_PARSE(app, argc, argv);

  const planewave::Model model(grid, bands, atoms);
  std::printf("%d bands of %d plane waves, %d in the density, on %s\n", bands, model.band_sphere.size(),
              model.density_sphere.size(), clstream::device_info().name);
  const bool right = planewave::run(model);
  std::puts(right ? "All stages agree with the host." : "WRONG: a stage differs from the host.");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
