#include "ops/grid/sample.hpp"

#include <algorithm>
#include <random>

namespace clstream::core::grid {

std::vector<double> random_values(size_t count, uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0, 1.0)(generator); });
  return values;
}

SampleBasis::SampleBasis(int min_l, int max_l, std::vector<double> exponents)
    : min_l(min_l),
      max_l(max_l),
      primitive_count(static_cast<int>(exponents.size())),
      function_count(TERMS_UP_TO(max_l) - TERMS_UP_TO(min_l - 1)),
      exponents(std::move(exponents)),
      contraction(random_values(size_t{1} * function_count * primitive_count * TERMS_UP_TO(max_l), max_l)) {
  const int columns = TERMS_UP_TO(max_l);
  for (int i = 0; i < std::ssize(contraction); ++i) {
    const int from_own = i % columns - TERMS_UP_TO(min_l - 1) - i / columns / primitive_count;
    if (from_own != 0 && from_own != 1) contraction[i] = 0;
  }
}

clstream_grid_level sample_level(std::array<int, 3> points, const Vector& lengths, double shear) {
  clstream_grid_level level{};
  Vector step;
  for (int i = 0; i < 3; ++i) {
    level.period[i] = level.size[i] = points[i];
    step[i] = lengths[i] / points[i];
  }
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j <= i; ++j) {
      level.step[i][j] = (i == j ? 1 : shear) * step[j];
      level.inverse_step[i][j] = (i == j ? 1 : (i == j + 1 ? -shear : shear * shear - shear)) / step[i];
    }
  }
  return level;
}

int Sample::add_block(int atom_a, int atom_b) {
  block_offsets.push_back(static_cast<int>(block_elements));
  block_elements += size_t{1} * basis_of(atom_a).function_count * basis_of(atom_b).function_count;
  return static_cast<int>(block_offsets.size()) - 1;
}

void Sample::describe(
    const std::function<void(int, const clstream_grid_system&, const clstream_grid_tasks&)>& use) const {
  const int first_function = 0;
  std::vector<clstream_grid_basis> views;
  std::vector<const clstream_grid_basis*> view_pointers;
  views.reserve(bases.size());
  for (const SampleBasis& b : bases) {
    views.push_back({1, b.function_count, b.primitive_count * TERMS_UP_TO(b.max_l), b.primitive_count, &b.min_l,
                     &b.max_l, &b.primitive_count, &b.function_count, &first_function, b.contraction.data(),
                     b.exponents.data()});
    view_pointers.push_back(&views.back());
  }
  std::array<std::vector<int>, 8> columns;
  std::vector<double> radii;
  std::vector<double> separations;
  for (const SampleTask& t : tasks) {
    const std::array row{t.level, t.atom[0], t.atom[1], 0, t.primitive[0], t.primitive[1], t.mask, t.block};
    for (size_t i = 0; i < row.size(); ++i) columns[i].push_back(row[i]);
    radii.push_back(t.radius);
    separations.insert(separations.end(), t.separation.begin(), t.separation.end());
  }
  const auto count = [](const auto& array) { return static_cast<int>(array.size()); };
  const auto& [level, atom_a, atom_b, set, primitive_a, primitive_b, mask, block] = columns;
  use(orthorhombic ? CLSTREAM_GRID_ORTHORHOMBIC : 0,
      {count(kinds), positions.front().data(), kinds.data(), count(bases), view_pointers.data(), count(block_offsets),
       block_offsets.data(), count(levels), levels.data()},
      {count(tasks), level.data(), atom_a.data(), atom_b.data(), set.data(), set.data(), primitive_a.data(),
       primitive_b.data(), mask.data(), block.data(), radii.data(), separations.data()});
}

Grids::Grids(const Sample& sample, uint64_t seed) {
  size_t points = 0;
  for (const clstream_grid_level& level : sample.levels) {
    starts.push_back(points);
    points += size_t{1} * level.size[0] * level.size[1] * level.size[2];
  }
  values = seed != 0 ? random_values(points, seed) : std::vector<double>(points);
}

std::vector<double*> Grids::pointers() {
  std::vector<double*> result;
  result.reserve(starts.size());
  for (const size_t start : starts) result.push_back(values.data() + start);
  return result;
}

}  // namespace clstream::core::grid
