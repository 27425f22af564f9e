#include "matrix.hpp"

#include <array>
#include <climits>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>

namespace {

constexpr double molecule_spacing = 3.104;  // angstroms, at 1 g/ml
constexpr double bond_length = 0.96;
// Functions in a DZVP basis.
constexpr int oxygen_size = 13;
constexpr int hydrogen_size = 5;

struct Site {
  std::array<double, 3> position;
  int size;
};

// Molecules sit near the points of a cubic lattice, with their bonds along two of its axes.
std::vector<Site> place_sites(int edge, bool by_atom, std::mt19937& random) {
  std::uniform_real_distribution jitter(-0.5, 0.5);
  std::vector<Site> sites;
  for (int molecule = 0; molecule < edge * edge * edge; ++molecule) {
    Site oxygen{{}, by_atom ? oxygen_size : oxygen_size + 2 * hydrogen_size};
    for (int axis = 0, rest = molecule; axis < 3; ++axis, rest /= edge) {
      oxygen.position[axis] = rest % edge * molecule_spacing + jitter(random);
    }
    sites.push_back(oxygen);
    for (int bond = 0; by_atom && bond < 2; ++bond) {
      sites.push_back({oxygen.position, hydrogen_size});
      sites.back().position[(molecule + bond) % 3] += bond_length;
    }
  }
  return sites;
}

double periodic_distance(const Site& one, const Site& other, double box) {
  const auto along = [&](int axis) { return std::remainder(one.position[axis] - other.position[axis], box); };
  return std::hypot(along(0), along(1), along(2));
}

}  // namespace

void Pattern::append(int column, int block_elements) {
  if (elements + block_elements > INT_MAX) {
    throw std::length_error("the matrix outgrows 32-bit offsets: use a smaller box or cutoff, or more threads");
  }
  rows.back().push_back({column, static_cast<int>(elements)});
  elements += block_elements;
}

Matrix water_matrix(int edge, double cutoff, bool by_atom) {
  std::mt19937 random(edge);
  std::uniform_real_distribution element(-1.0, 1.0);
  const auto sites = place_sites(edge, by_atom, random);
  Matrix matrix;
  for (const Site& site : sites) {
    matrix.sizes.push_back(site.size);
    matrix.pattern.rows.emplace_back();
    for (int column = 0; column < std::ssize(sites); ++column) {
      const bool coupled = periodic_distance(site, sites[column], edge * molecule_spacing) <= cutoff;
      if (coupled) matrix.pattern.append(column, site.size * sites[column].size);
    }
  }
  matrix.values.resize(matrix.pattern.elements);
  for (double& value : matrix.values) value = element(random);
  return matrix;
}

Pattern pattern_of_square(const Matrix& matrix, int begin, int end) {
  Pattern square;
  square.first_row = begin;
  for (int row = begin; row < end; ++row) {
    std::set<int> columns;
    for (const Block& left : matrix.pattern.rows[row]) {
      for (const Block& right : matrix.pattern.rows[left.column]) columns.insert(right.column);
    }
    square.rows.emplace_back();
    for (const int column : columns) square.append(column, matrix.sizes[row] * matrix.sizes[column]);
  }
  return square;
}

void add_product(const std::vector<int>& sizes, const Pattern& pattern, std::span<const double> values,
                 const std::vector<double>& x, std::vector<double>& y) {
  std::vector<int> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  int row = pattern.first_row;
  for (const auto& blocks : pattern.rows) {
    for (const Block& block : blocks) {
      const double* value = &values[block.offset];
      for (int j = 0; j < sizes[block.column]; ++j) {
        for (int i = 0; i < sizes[row]; ++i) y[starts[row] + i] += *value++ * x[starts[block.column] + j];
      }
    }
    ++row;
  }
}
