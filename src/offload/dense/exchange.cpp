#include "offload/dense/exchange.hpp"

#include <cstring>

#include "offload/job.hpp"

namespace clstream::core::dense {
namespace {

// They serve call after call, since fresh pages cost more than the copies.
thread_local Commons results_aside, first_ranks_window;

Distribution without_gaps(Distribution at, const Matrix& shape, const Ranks& ranks) {
  at.rows = static_cast<int>(shape.rows);
  at.columns = static_cast<int>(shape.columns);
  at.ld = std::max(static_cast<int>(ranks.rows.count(at.rows, at.row_block, at.first_row_rank)), 1);
  return at;
}

}  // namespace

Exchange::~Exchange() {
  constexpr size_t most_kept = 64 << 20;
  if (has_room_aside_ && results_aside.bytes() > most_kept) results_aside = {};
}

void Exchange::run_original() {
  if (!has_original_run_) take(announced({Step::original}));
}

// A rank that left a step half done would have the others wait for good.
void Exchange::lead(const Order& order, const Commons* window) noexcept {
  if (window != nullptr) window_ = window->data();
  take(announced(order));
}

void Exchange::follow() {
  for (Order order = announced({}); order.step != Step::end; order = announced({})) take(order);
}

Exchange::Order Exchange::announced(const Order& order) const {
  const auto& [step, window, strip] = order;
  std::array words{double(step),
                   window.process,
                   window.file,
                   window.token,
                   window.bytes,
                   double(strip.operand),
                   double(strip.first_column),
                   double(strip.columns),
                   double(strip.offset)};
  call_.ranks.spread(words);
  return {static_cast<Step>(words[0]),
          {words[1], words[2], words[3], words[4]},
          {int(words[5]), int64_t(words[6]), int64_t(words[7]), int64_t(words[8])}};
}

void Exchange::take(const Order& order) {
  switch (order.step) {
    case Step::original: return has_original_run_ = true, call_.original();
    case Step::open_window: return reach_window(order.window);
    case Step::make_room_aside: has_room_aside_ = call_.ranks.all_agree(lay_out_aside()); return;
    case Step::gather: return move(order.strip, call_.shares, true);
    case Step::gather_aside: return move(order.strip, aside_, true);
    case Step::set_aside: return move(order.strip, aside_, false);
    case Step::deliver: return deliver_own();
    case Step::end: return;
  }
}

void Exchange::reach_window(const Commons::Address& address) {
  if (!call_.ranks.is_first()) {
    if (first_ranks_window.address() != address) first_ranks_window = Commons::open(address);
    window_ = first_ranks_window.data();
  }
  is_on_one_node_ = call_.ranks.all_agree(window_ != nullptr);
}

bool Exchange::lay_out_aside() try {
  std::array<size_t, Problem::operand_count + 1> starts{};
  for (int i = 0; i < Problem::operand_count; ++i) {
    const Matrix& shape = problem().matrices[i];
    size_t bytes = problem().use_of(i).is_written ? packed_bytes(shape) : 0;
    if (bytes > 0 && i != Problem::values) {
      const Distribution& at = aside_[i].distribution = without_gaps(call_.shares[i].distribution, shape, call_.ranks);
      bytes =
          at.ld * call_.ranks.columns.count(at.columns, at.column_block, at.first_column_rank) * shape.element_bytes;
    }
    starts[i + 1] = starts[i] + bytes;
  }
  if (results_aside.bytes() < starts.back()) {
    results_aside = {};
    results_aside = Commons::create(starts.back(), false);
  }
  for (int i = 0; i < Problem::operand_count; ++i) aside_[i].data = results_aside.data() + starts[i];
  return true;
} catch (const std::exception&) {
  return false;
}

// Calls visit(column within the strip, stretch).
void Exchange::for_each_stretch(const Strip& strip, const auto& visit) {
  if (!threads_)
    threads_.emplace(1.0 * problem().bytes() / call_.ranks.count(), threads_of_host(Job::get().ledger().rank_count));
  threads_->for_each(strip.columns, [&](int64_t column) {
    call_.for_each_stretch(strip.operand, strip.first_column + column,
                           [&](const Stretch& stretch) { visit(column, stretch); });
  });
}

void Exchange::move(const Strip& strip, const Call::Shares& shares, bool gathers) {
  const Share& share = shares[strip.operand];
  Matrix in_window = problem().matrices[strip.operand];
  in_window.data = window_ != nullptr ? window_ + strip.offset : nullptr;
  in_window.columns = strip.columns;
  if (strip.operand == Problem::values) {
    move_values(in_window, share.data, gathers);
  } else if (is_on_one_node_) {
    for_each_stretch(strip, [&](int64_t column, const Stretch& stretch) {
      std::byte* const own = stretch.in(share, in_window.element_bytes);
      std::byte* const shared = in_window.at(stretch.first_row, column);
      std::memcpy(gathers ? shared : own, gathers ? own : shared, stretch.bytes);
    });
  } else {
    call_.ranks.redistribute(share, strip.first_column, in_window, gathers);
  }
  call_.ranks.wait_for_all();
}

void Exchange::move_values(const Matrix& in_window, std::byte* own, bool gathers) const {
  if (call_.ranks.is_first())
    std::memcpy(gathers ? in_window.data : own, gathers ? own : in_window.data, packed_bytes(in_window));
  if (!gathers) call_.ranks.spread({reinterpret_cast<double*>(own), static_cast<size_t>(in_window.rows)});
}

void Exchange::deliver_own() {
  has_delivered_ = true;
  for (const int i : problem().operands()) {
    const Matrix& shape = problem().matrices[i];
    if (!problem().use_of(i).is_written) continue;
    if (i == Problem::values) {
      std::memcpy(call_.shares[i].data, aside_[i].data, packed_bytes(shape));
      continue;
    }
    for_each_stretch({i, 0, shape.columns, 0}, [&](int64_t /*column*/, const Stretch& stretch) {
      std::memcpy(stretch.in(call_.shares[i], shape.element_bytes), stretch.in(aside_[i], shape.element_bytes),
                  stretch.bytes);
    });
  }
}

}  // namespace clstream::core::dense
