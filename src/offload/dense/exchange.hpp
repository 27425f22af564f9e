// How the ranks of a call act as one. The first decides alone, and announces each step; the others follow, and so need
// no driver. On one node all copy their blocks side by side. The program's arrays change only in the last step.
#pragma once

#include "base/once.hpp"
#include "offload/dense/call.hpp"
#include "offload/dense/commons.hpp"

namespace clstream::core::dense {

class Exchange : Immovable {
public:
  explicit Exchange(const Call& call) : call_(call) {}
  ~Exchange();

  // For the first rank. Only the first of these can fail, and does so before it has announced anything.

  // The problem with its whole matrices, which are on the host and have no gaps.
  const Problem& gather_inputs();
  // Puts the original's results in their place.
  void gather_results() { lead(Step::gather_results); }
  // Unless it has run.
  void run_original();
  void scatter_results() { lead(Step::scatter_results); }
  void end() { lead(Step::end); }

  // For the others. It returns at the end.
  void follow();

  [[nodiscard]] const Problem& whole() const { return whole_; }
  [[nodiscard]] bool has_scattered() const { return has_scattered_; }

private:
  enum class Step { end, original, gather_inputs, gather_results, scatter_results };

  void lead(Step step) noexcept;
  Step announced(Step step);
  void take(Step step);
  void lay_out(const Commons::Address& address);
  void move(bool Use::*is_moved, bool gathers) const;
  void copy_own_blocks(int operand, bool gathers) const;
  void move_values(bool gathers) const;

  const Call& call_;
  Commons* commons_ = nullptr;
  Problem whole_{};
  bool is_on_one_node_ = false, has_original_run_ = false, has_scattered_ = false;
};

}  // namespace clstream::core::dense
