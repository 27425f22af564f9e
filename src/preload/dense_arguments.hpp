// Reads the arguments of a LAPACK or ScaLAPACK routine from left to right, and finds out whether we may serve the call.
#pragma once

#include "offload/dense/call.hpp"
#include "offload/part.hpp"
#include "preload/raw_arguments.hpp"

namespace clstream::core::dense {

constexpr int64_t least_order = 64;

class Arguments {
public:
  // The caught call's own. Its name says the type, and whether the matrices are distributed.
  Arguments(Part& part, const Caught& caught, const Words& words);
  // Goes on with those of another, real call of ScaLAPACK.
  void borrow(const Words& words);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Call& call() const { return call_; }

  void skip(int count) { next_ += count; }
  char letter() { return *static_cast<const char*>(pointer()); }
  int integer();
  std::complex<double> scalar();

  // False if it is too small, and then nothing more need be read.
  bool take(const Problem& problem);
  Problem& problem() { return call_.problem; }
  // An array and its leading dimension, or its offsets and descriptor. Throws for one that we do not serve.
  void matrix(int operand);
  void vectors_replace_a() { call_.shares[Problem::c] = call_.shares[Problem::a]; }
  void values() { values_at(pointer()); }
  void values_at(void* first) { call_.shares[Problem::values].data = static_cast<std::byte*>(first); }

  // A work array of so many elements at least, and its size. Afterwards its first element holds that number.
  void real_workspace(int64_t least) { workspace(least, Kind::real); }
  void own_workspace(int64_t least) { workspace(least, type_.is_real() ? Kind::real : Kind::complex); }
  void integer_workspace(int64_t least) { workspace(least, Kind::integer); }
  // The size that the original asks for the next one, where no formula is documented.
  int64_t queried_workspace();
  // Integers that have this value afterwards.
  void output(int value, int64_t count = 1) { outputs_.push_back({pointer(), Kind::integer, 1.0 * value, count}); }

  // Serves the call, or passes it on untouched.
  void finish();
  void pass_on() const { call_.original(); }

private:
  enum class Kind { integer, real, complex };
  struct Output {
    void* place;
    Kind kind;
    double value;
    int64_t count;
  };

  void* pointer() { return std::bit_cast<void*>((*words_)[next_++]); }
  void distributed_matrix(int operand, void* data);
  void workspace(int64_t least, Kind kind);
  bool learn_width();
  void write(const Output& output) const;

  Part& part_;
  const Words* words_;
  size_t next_ = 0;
  bool is_distributed_;
  ElementType type_;
  Call call_;
  std::array<const void*, 12> integers_{};  // they are read as 32 bits wide, until the call turns out to be large
  size_t integer_count_ = 0;
  std::vector<Output> outputs_;
  bool is_taken_ = false, is_wide_ = false;
  bool is_valid_here_ = true;  // what may differ from rank to rank
};

}  // namespace clstream::core::dense
