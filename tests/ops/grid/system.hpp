// Seeded random systems and task lists for libclstream-grid.
#pragma once

#include <clstream/grid.h>

#include <array>
#include <memory>
#include <random>
#include <vector>

using Values = std::vector<double>;

// The last two have the recipe's angles, with the first step along x or in any direction.
enum class CellShape { orthorhombic, right_angled, skew, face_centred, angled, angled_and_turned };
using Angles = std::array<double, 3>;  // in degrees, each between the other two steps

struct SystemRecipe {
  unsigned seed = 1;
  CellShape shape = CellShape::orthorhombic;
  Angles angles{};
  int min_l = 0, max_l = 2;  // of the sets' highest shells
  int tasks = 40;
  double most_steps = 5;     // of a radius
  int most_points = 14;      // of a cell's edge
  bool distributed = false;  // a part of each grid, with masks
  double decay = 6;          // the Gaussian's exponent at its radius, roughly. It is low, so that every point counts
  int base = 0;
};

struct TestBasis {
  std::vector<int> min_l, max_l, primitive_counts, function_counts, first_functions;
  Values contraction, exponents;
  clstream_grid_basis view{};
};

struct TestSystem {
  explicit TestSystem(const SystemRecipe& recipe);
  TestSystem(const TestSystem&) = delete;
  TestSystem& operator=(const TestSystem&) = delete;

  [[nodiscard]] clstream_grid_system system() const;
  [[nodiscard]] clstream_grid_tasks tasks() const;
  [[nodiscard]] const clstream_grid_basis& basis_of(int atom) const { return *bases[kinds[atom - base] - base]; }
  [[nodiscard]] size_t points_at(size_t index) const;

  int flags, base;
  std::array<TestBasis, 2> basis_arrays;
  std::vector<const clstream_grid_basis*> bases;
  std::vector<clstream_grid_level> levels;
  Values positions, radius, separation;
  std::vector<int> kinds, block_offsets;
  std::vector<int> level, atom_a, atom_b, set_a, set_b, primitive_a, primitive_b, mask, block;
  Values density;
  std::vector<Values> potential;

private:
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  int among(int first, int last) { return std::uniform_int_distribution(first, last)(random_); }
  Values values(size_t count);
  void fill_basis(const SystemRecipe& recipe, TestBasis& basis);
  void set_angles(const SystemRecipe& recipe, clstream_grid_level& grid);
  void add_level(const SystemRecipe& recipe);
  void add_task(const SystemRecipe& recipe);

  std::mt19937 random_;
};

struct Integrated {
  Values blocks, forces, virial;
};

// A list of the library's. Results start as NaN, so that an element which is left out shows.
class TestList {
public:
  explicit TestList(const TestSystem& system);

  [[nodiscard]] clstream_grid_list* get() const { return list_.get(); }
  [[nodiscard]] std::vector<Values> collocate(int func) const;
  // `derivatives` is 1 for forces, and 2 for the virial too.
  [[nodiscard]] Integrated integrate(int func, int derivatives) const;

private:
  const TestSystem& system_;
  std::unique_ptr<clstream_grid_list, decltype(&clstream_grid_list_destroy)> list_;
};

template <class Arrays>
auto pointers_to(Arrays& arrays) {
  std::vector<decltype(arrays[0].data())> pointers(arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i) pointers[i] = arrays[i].data();
  return pointers;
}

std::vector<Values> poisoned_grids(const TestSystem& system);
