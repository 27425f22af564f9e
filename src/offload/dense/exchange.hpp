// How the ranks of a call act as one. The first decides alone, and announces each step; the others follow, and so need
// no driver. Matrices pass in strips through a window of the first rank's, and on one node all copy their blocks side
// by side. Each rank keeps its results aside, so the program's arrays change only in the last step.
#pragma once

#include "base/once.hpp"
#include "offload/dense/call.hpp"
#include "offload/dense/commons.hpp"
#include "offload/host_threads.hpp"

namespace clstream::core::dense {

// Whole columns of an operand, which lie in the window without gaps.
struct Strip {
  int operand;
  int64_t first_column, columns;
  int64_t offset;  // in bytes
};

class Exchange : Immovable {
public:
  enum class Place { program, aside };

  explicit Exchange(const Call& call) : call_(call) {}
  ~Exchange();

  // For the first rank, which may give up between any two steps.

  // It must last while strips pass.
  void open_window(const Commons& window) { lead({Step::open_window, window.address()}, &window); }
  // Whether every rank has the memory.
  bool make_room_aside() { return lead({Step::make_room_aside}), has_room_aside_; }
  void gather(const Strip& strip, Place from) {
    lead({from == Place::aside ? Step::gather_aside : Step::gather, {}, strip});
  }
  void set_aside(const Strip& strip) { lead({Step::set_aside, {}, strip}); }
  void deliver() { lead({Step::deliver}); }
  // Unless it has run.
  void run_original();
  void end() { lead({Step::end}); }

  // For the others. It returns at the end.
  void follow();

  [[nodiscard]] const Problem& problem() const { return call_.problem; }
  [[nodiscard]] bool has_others() const { return call_.ranks.count() > 1; }
  [[nodiscard]] bool has_delivered() const { return has_delivered_; }

private:
  enum class Step { end, original, open_window, make_room_aside, gather, gather_aside, set_aside, deliver };
  struct Order {
    Step step;
    Commons::Address window{};
    Strip strip{};
  };

  void lead(const Order& order, const Commons* window = nullptr) noexcept;
  [[nodiscard]] Order announced(const Order& order) const;
  void take(const Order& order);
  void reach_window(const Commons::Address& address);
  bool lay_out_aside();
  void move(const Strip& strip, const Call::Shares& shares, bool gathers);
  void move_values(const Matrix& in_window, std::byte* own, bool gathers) const;
  void deliver_own();
  void for_each_stretch(const Strip& strip, const auto& visit);

  const Call& call_;
  std::byte* window_ = nullptr;
  Call::Shares aside_{};
  std::optional<CopyThreads> threads_;
  bool is_on_one_node_ = false, has_room_aside_ = false, has_original_run_ = false, has_delivered_ = false;
};

}  // namespace clstream::core::dense
