// A real LAPACK or ScaLAPACK, as a program calls it. It is loaded only now, so that the build needs none.
#pragma once

#include <array>
#include <deque>

#include "../../ops/dense/stored.hpp"

// That which LIBRARY names, on the grid of ranks that GRID does, such as 2x2. Without GRID it is LAPACK.
struct Library {
  bool is_distributed = false, has_wide_integers = false;
  int context = -1, rows = 1, columns = 1, row = 0, column = 0;

  Library();
  ~Library();
  [[nodiscard]] bool is_in_grid() const { return row >= 0; }
};

// This rank's blocks of a matrix, or all of it. Unless it is to start at the first rank, it does at the last.
struct Held {
  Held(const Library& library, Stored whole, int block = 7, bool starts_at_first = false);
  // Every rank gets all, by the rule of Stored.
  [[nodiscard]] Dense read() const;

  const Library& library;
  Stored whole;
  std::array<int, 9> descriptor;
  std::vector<double> own;
  int first_row = 1;

private:
  void for_each_own_real(const auto& visit) const;
};

// An integer of either width that a routine writes.
struct Output {
  static constexpr int64_t unwritten = 0x5555555555555555;
  int64_t bits = unwritten;

  // `unwritten`, unless exactly the library's width has been written.
  [[nodiscard]] int64_t in(const Library& library) const {
    if (library.has_wide_integers) return bits;
    return bits >> 32 == unwritten >> 32 ? static_cast<int>(bits) : unwritten;
  }
};

// Every argument goes by reference.
class Fortran {
public:
  Fortran& operator()(auto&&... arguments) { return (add(arguments), ...), *this; }
  void call(const std::string& name);

private:
  void add(void* array) { words_.push_back(array); }
  void add(int64_t integer) { add(&integers_.emplace_back(integer)); }
  void add(int integer) { add(int64_t{integer}); }
  void add(char letter) { add(int64_t{letter}); }
  void add(Complex number) { add(&numbers_.emplace_back(number)); }
  void add(Output& output) { add(&output.bits); }
  void add(std::vector<double>& reals) { add(reals.data()); }
  void add(Held& matrix);

  std::vector<void*> words_;
  std::deque<int64_t> integers_;
  std::deque<Complex> numbers_;
};
