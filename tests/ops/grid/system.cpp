#include "system.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "support.hpp"

namespace {

constexpr int atom_count = 3;

int cartesians_up_to(int l) { return (l + 1) * (l + 2) * (l + 3) / 6; }

void invert_steps(clstream_grid_level& level) {
  const auto cofactor = [&](int i, int j) {
    const auto& s = level.step;
    return s[(i + 1) % 3][(j + 1) % 3] * s[(i + 2) % 3][(j + 2) % 3] -
           s[(i + 1) % 3][(j + 2) % 3] * s[(i + 2) % 3][(j + 1) % 3];
  };
  double determinant = 0;
  for (int j = 0; j < 3; ++j) determinant += level.step[0][j] * cofactor(0, j);
  for (int i = 0; i < 9; ++i) level.inverse_step[i / 3][i % 3] = cofactor(i % 3, i / 3) / determinant;
}

}  // namespace

TestSystem::TestSystem(const SystemRecipe& recipe)
    : flags((recipe.shape == CellShape::orthorhombic ? CLSTREAM_GRID_ORTHORHOMBIC : 0) |
            (recipe.base == 1 ? CLSTREAM_GRID_ONE_BASED : 0)),
      base(recipe.base),
      random_(recipe.seed) {
  for (TestBasis& basis : basis_arrays) {
    fill_basis(recipe, basis);
    bases.push_back(&basis.view);
  }
  for (int i = 0; i < 2; ++i) add_level(recipe);
  for (int atom = 0; atom < atom_count; ++atom) {
    kinds.push_back(base + atom % 2);
    // The first lies on a point.
    for (int i = 0; i < 3; ++i) positions.push_back(atom == 0 ? 0 : between(-9, 9));
  }
  int elements = 0;
  for (int i = 0; i < atom_count * atom_count; ++i) {
    block_offsets.push_back(elements + among(0, 2));
    elements = block_offsets.back() +
               basis_of(base + i / atom_count).function_count * basis_of(base + i % atom_count).function_count;
  }
  density = values(elements);
  for (int i = 0; i < recipe.tasks; ++i) add_task(recipe);
}

Values TestSystem::values(size_t count) {
  Values result(count);
  std::ranges::generate(result, [&] { return between(-1, 1); });
  return result;
}

void TestSystem::fill_basis(const SystemRecipe& recipe, TestBasis& b) {
  constexpr int sets = 2;
  constexpr int most_primitives = 3;
  int functions = 0;
  for (int set = 0; set < sets; ++set) {
    b.max_l.push_back(set == 0 ? recipe.max_l : recipe.min_l);
    b.min_l.push_back(among(std::max(b.max_l[set] - 2, 0), b.max_l[set]));
    b.primitive_counts.push_back(among(2, most_primitives));
    b.first_functions.push_back(base + functions);
    b.function_counts.push_back(among(1, 3));
    functions += b.function_counts[set];
  }
  const int columns = most_primitives * cartesians_up_to(recipe.max_l) + among(0, 1);
  b.contraction = values(size_t{1} * functions * columns);
  std::ranges::replace_if(
      b.contraction, [](double value) { return std::abs(value) < 0.2; }, 0);
  const double radius = 0.3 * recipe.most_steps;
  for (int i = 0; i < sets * most_primitives; ++i)
    b.exponents.push_back(between(0.1, 1) * recipe.decay / radius / radius);
  b.view = {sets,
            functions,
            columns,
            most_primitives,
            b.min_l.data(),
            b.max_l.data(),
            b.primitive_counts.data(),
            b.function_counts.data(),
            b.first_functions.data(),
            b.contraction.data(),
            b.exponents.data()};
}

void TestSystem::set_angles(const SystemRecipe& recipe, clstream_grid_level& grid) {
  const auto cosine = [&](int i) { return std::cos(recipe.angles[i] * std::numbers::pi / 180); };
  const double sine = std::sqrt(1 - cosine(2) * cosine(2));
  const double y = (cosine(0) - cosine(1) * cosine(2)) / sine;
  const std::array<std::array<double, 3>, 3> directions{
      {{1, 0, 0}, {cosine(2), sine, 0}, {cosine(1), y, std::sqrt(1 - cosine(1) * cosine(1) - y * y)}}};
  for (int i = 0; i < 3; ++i) {
    const double length = between(0.25, 0.35);
    for (int j = 0; j < 3; ++j) grid.step[i][j] = length * directions[i][j];
  }
  for (int axis = 0; recipe.shape == CellShape::angled_and_turned && axis < 3; ++axis) {
    const double turn = between(0, 2 * std::numbers::pi);
    for (auto& step : grid.step) {
      double& u = step[axis];
      double& v = step[(axis + 1) % 3];
      u = std::cos(turn) * u - std::sin(turn) * std::exchange(v, std::sin(turn) * u + std::cos(turn) * v);
    }
  }
}

void TestSystem::add_level(const SystemRecipe& recipe) {
  clstream_grid_level& grid = levels.emplace_back();
  // Equal steps put points exactly on a stepped sphere, and nearly equal ones just beside it.
  const double spread = std::array{0.05, 0.0, 1e-9}[(recipe.seed + levels.size()) % 3];
  for (int i = 0; i < 3; ++i) {
    grid.size[i] = grid.period[i] = among(recipe.distributed ? 6 : 1, recipe.most_points);
    if (recipe.distributed) {
      grid.size[i] -= among(0, 2);
      grid.shift[i] = among(-20, 20);
      grid.border[i] = among(0, 2);
    }
    for (int j = 0; j < 3; ++j) {
      const double length = 0.3 + between(-spread, spread);
      const double leaning = recipe.shape == CellShape::skew ? between(-0.1, 0.1) : 0;
      grid.step[i][j] = i == j ? length : leaning;
      if (recipe.shape == CellShape::face_centred) grid.step[i][j] = i == j ? 0 : 0.7 * length;
    }
  }
  if (recipe.angles != Angles{}) set_angles(recipe, grid);
  invert_steps(grid);
  potential.push_back(values(points_at(levels.size() - 1)));
}

void TestSystem::add_task(const SystemRecipe& recipe) {
  const auto add_side = [&](std::vector<int>& atom, std::vector<int>& set, std::vector<int>& primitive) {
    atom.push_back(base + among(0, atom_count - 1));
    set.push_back(base + among(0, 1));
    primitive.push_back(base + among(0, basis_of(atom.back()).primitive_counts[set.back() - base] - 1));
  };
  add_side(atom_a, set_a, primitive_a);
  add_side(atom_b, set_b, primitive_b);
  level.push_back(base + among(0, 1));
  block.push_back(base + (atom_a.back() - base) * atom_count + atom_b.back() - base);
  mask.push_back(recipe.distributed && among(0, 2) > 0 ? among(0, 63) : 0);
  radius.push_back(0.3 * recipe.most_steps * (radius.empty() ? 1 : between(0, 1)));
  const double apart = among(0, 3) == 0 ? 0 : 0.3 * recipe.most_steps / std::sqrt(recipe.decay);
  for (int i = 0; i < 3; ++i) separation.push_back(apart * between(-1, 1));
}

size_t TestSystem::points_at(size_t index) const {
  return size_t{1} * levels[index].size[0] * levels[index].size[1] * levels[index].size[2];
}

clstream_grid_system TestSystem::system() const {
  const auto count = [](const auto& array) { return static_cast<int>(array.size()); };
  return {count(kinds),         positions.data(),     kinds.data(),  count(bases), bases.data(),
          count(block_offsets), block_offsets.data(), count(levels), levels.data()};
}

clstream_grid_tasks TestSystem::tasks() const {
  return {static_cast<int>(level.size()),
          level.data(),
          atom_a.data(),
          atom_b.data(),
          set_a.data(),
          set_b.data(),
          primitive_a.data(),
          primitive_b.data(),
          mask.data(),
          block.data(),
          radius.data(),
          separation.data()};
}

std::vector<Values> poisoned_grids(const TestSystem& system) {
  std::vector<Values> grids(system.levels.size());
  for (size_t i = 0; i < grids.size(); ++i) grids[i].assign(system.points_at(i), NAN);
  return grids;
}

TestList::TestList(const TestSystem& system) : system_(system), list_(nullptr, clstream_grid_list_destroy) {
  const clstream_grid_system atoms = system.system();
  const clstream_grid_tasks tasks = system.tasks();
  clstream_grid_list* list = nullptr;
  OK(clstream_grid_list_create(nullptr, system.flags, &atoms, &tasks, &list));
  list_.reset(list);
}

std::vector<Values> TestList::collocate(int func) const {
  std::vector<Values> grids = poisoned_grids(system_);
  OK(clstream_grid_collocate(get(), func, system_.density.data(), system_.density.size(), pointers_to(grids).data()));
  return grids;
}

Integrated TestList::integrate(int func, int derivatives) const {
  Integrated found{Values(system_.density.size(), NAN), Values(derivatives > 0 ? system_.positions.size() : 0, NAN),
                   Values(derivatives > 1 ? 9 : 0, NAN)};
  OK(clstream_grid_integrate(get(), func, pointers_to(system_.potential).data(),
                             derivatives > 0 ? system_.density.data() : nullptr, found.blocks.size(),
                             found.blocks.data(), found.forces.data(), found.virial.data()));
  return found;
}
