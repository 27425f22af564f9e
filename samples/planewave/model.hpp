// A model system in a cubic cell, and what each stage of the step should give for it, by direct sums on the host.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <vector>

namespace planewave {

using Complex = std::complex<double>;
using Values = std::vector<Complex>;
using Vector = std::array<double, 4>;  // x, y, z and padding

constexpr double side = 10;
constexpr double volume = side * side * side;
constexpr int pair_count = 10;  // of an s and three p projectors

inline double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Complex structure_factor(const Vector& wave, const Vector& atom) { return std::polar(1.0, -dot(wave, atom)); }

// The G-vectors less than `radius` steps from the origin, and their indices in a grid on which negative ones wrap.
struct Sphere {
  std::vector<Vector> waves;
  std::vector<int> indices;

  Sphere(int grid, double radius) {
    constexpr double step = 2 * std::numbers::pi / side;
    const auto centred = [&](int i) { return std::remainder(i % grid, grid); };
    for (int index = 0; index < grid * grid * grid; ++index) {
      const Vector steps{centred(index), centred(index / grid), centred(index / grid / grid)};
      if (dot(steps, steps) >= radius * radius) continue;
      waves.push_back({step * steps[0], step * steps[1], step * steps[2]});
      indices.push_back(index);
    }
  }
  [[nodiscard]] int size() const { return static_cast<int>(indices.size()); }
};

// The product of two Gaussian projectors. Each p projector brings a factor -i G, so that Q is real in real space.
inline Complex augmentation(int pair, const Vector& wave) {
  int second = 0;
  while (pair > second) pair -= ++second;
  const auto angular = [&](int projector) { return projector == 0 ? 1.0 : Complex(0, -0.3 * wave[projector - 1]); };
  return angular(pair) * angular(second) * std::exp(-0.03 * dot(wave, wave)) / volume;
}

struct Model {
  int grid, band_count;
  Sphere band_sphere, density_sphere;  // the second holds every difference of two vectors of the first
  std::vector<Vector> atoms;
  std::vector<double> occupations;
  Values bands, potential, smooth_density, q;

  Model(int grid_size, int bands_wanted, int atom_count)
      : grid(grid_size),
        band_count(bands_wanted),
        band_sphere(grid, grid / 4.0),
        density_sphere(grid, grid / 2.0),
        atoms(atom_count),
        occupations(pair_count * atom_count),
        bands(size_t(band_count) * band_sphere.size()) {
    std::mt19937 random(1);
    const auto draw = [&] { return std::uniform_real_distribution<double>()(random); };
    for (Vector& atom : atoms) atom = {side * draw(), side * draw(), side * draw()};
    for (double& occupation : occupations) occupation = draw();
    for (Complex& coefficient : bands) coefficient = {draw() - 0.5, draw() - 0.5};
    for (const Vector& wave : density_sphere.waves) {
      potential.push_back(potential_at(wave));
      smooth_density.emplace_back(std::exp(-dot(wave, wave)) / volume);
    }
    for (int pair = 0; pair < pair_count; ++pair) {
      for (const Vector& wave : density_sphere.waves) q.push_back(augmentation(pair, wave));
    }
  }

  // A screened Coulomb well at each atom.
  [[nodiscard]] Complex potential_at(const Vector& wave) const {
    Complex sum = 0;
    for (const Vector& atom : atoms) sum += structure_factor(wave, atom);
    return sum * (-4 * std::numbers::pi / volume / (1 + dot(wave, wave)));
  }

  // Each of the following gives element i of one stage's result.

  // A product in real space is a convolution of the coefficients.
  [[nodiscard]] Complex potential_times_bands(size_t i) const {
    const size_t count = band_sphere.size();
    const Vector& wave = band_sphere.waves[i % count];
    Complex sum = 0;
    for (size_t g = 0; g < count; ++g) {
      const Vector& other = band_sphere.waves[g];
      sum += potential_at({wave[0] - other[0], wave[1] - other[1], wave[2] - other[2]}) * bands[i / count * count + g];
    }
    return sum;
  }

  [[nodiscard]] Complex overlap(size_t i) const {
    const size_t count = band_sphere.size();
    Complex sum = 0;
    for (size_t g = 0; g < count; ++g)
      sum += std::conj(bands[i % band_count * count + g]) * bands[i / band_count * count + g];
    return sum;
  }

  [[nodiscard]] Complex density(size_t g) const {
    Complex sum = smooth_density[g];
    for (size_t i = 0; i < occupations.size(); ++i) sum += occupations[i] * placed_q(i, g);
    return sum;
  }

  [[nodiscard]] Complex d(size_t i) const {
    Complex sum = 0;
    for (size_t g = 0; g < potential.size(); ++g) sum += std::conj(placed_q(i, g)) * potential[g];
    return volume * sum;
  }

private:
  [[nodiscard]] Complex placed_q(size_t pair_and_atom, size_t g) const {
    const Vector& wave = density_sphere.waves[g];
    return augmentation(static_cast<int>(pair_and_atom % pair_count), wave) *
           structure_factor(wave, atoms[pair_and_atom / pair_count]);
  }
};

}  // namespace planewave
