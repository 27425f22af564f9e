// Seeded random batches, and the host's answer to them.
#pragma once

#include <array>
#include <complex>
#include <random>

#include "support.hpp"

using Number = std::complex<double>;

inline constexpr std::array all_types{CLSTREAM_FLOAT, CLSTREAM_DOUBLE, CLSTREAM_COMPLEX_FLOAT, CLSTREAM_COMPLEX_DOUBLE};
bool is_single(clstream_type type);
bool is_complex(clstream_type type);
size_t element_bytes(clstream_type type);
Bytes encode(const std::vector<Number>& numbers, clstream_type type);
std::vector<Number> decode(const Bytes& bytes, clstream_type type);
// Exactly representable in the type.
Number random_number(clstream_type type, std::mt19937& random);

enum class Order { sorted, shuffled, short_runs, one_c };

struct Recipe {
  clstream_type type = CLSTREAM_DOUBLE;
  std::vector<int> m, n, k;  // the sizes to draw from
  int count = 100;
  Order order = Order::shuffled;
  int transposed_up_to = 0;  // a B is stored n x k if neither exceeds this
  Number alpha = 1;
  unsigned seed = 1;
};

// Blocks lie at odd offsets. The gaps hold NaN in A and B, which must not spread, and numbers in C, which must stay.
struct Problem {
  Recipe recipe;
  std::vector<Number> a, b, c;
  std::vector<clstream_task> tasks;  // 0-based

  explicit Problem(Recipe recipe);
  [[nodiscard]] std::vector<clstream_offsets> offsets(int index_base) const;
  // The random numbers have so few bits that their sums could be exact in any order. These thirds of them are not.
  [[nodiscard]] Problem with_rounding() const;
  // Compares with a plain loop in double precision, within the rounding that the type allows.
  void check_result(const Bytes& result) const;
};

// The operands on the device, behind interior pointers.
struct Operands {
  OnDevice<unsigned char> a, b, c;

  explicit Operands(const Problem& problem, clstream_device* device = nullptr);
};

clstream_status queue_mixed(clstream_stream* stream, const Problem& problem, const Operands& operands);
// Through the native API: as one shape if the recipe has only one, else as a mixed batch.
void queue_problem(clstream_stream* stream, const Problem& problem, const Operands& operands);
Bytes product_of(const Problem& problem);
void solve_and_check(const Problem& problem, clstream_device* device = nullptr);
