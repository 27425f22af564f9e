#include "offload/dense/exchange.hpp"

#include <cstring>

#include "offload/host_threads.hpp"

namespace clstream::core::dense {
namespace {

// They serve call after call, since fresh pages cost more than the copies.
thread_local Commons own_commons, first_ranks_commons;

}  // namespace

Exchange::~Exchange() {
  constexpr size_t most_kept_for_a_rank = 64 << 20;
  if (commons_ != nullptr && commons_->bytes() > most_kept_for_a_rank * call_.ranks.count()) *commons_ = {};
}

const Problem& Exchange::gather_inputs() {
  const size_t bytes = call_.problem.bytes();
  const bool has_others = call_.ranks.count() > 1;
  if (own_commons.bytes() < bytes || (has_others && !own_commons.is_for_others())) {
    own_commons = {};
    own_commons = Commons::create(bytes, has_others);
  }
  commons_ = &own_commons;
  lead(Step::gather_inputs);
  return whole_;
}

void Exchange::run_original() {
  if (!has_original_run_) take(announced(Step::original));
}

// A rank that left a step half done would have the others wait for good.
void Exchange::lead(Step step) noexcept { take(announced(step)); }

void Exchange::follow() {
  for (Step step = announced({}); step != Step::end; step = announced({})) take(step);
}

Exchange::Step Exchange::announced(Step step) {
  const auto [process, file, token, bytes] = commons_ != nullptr ? commons_->address() : Commons::Address{};
  std::array words{static_cast<double>(step), process, file, token, bytes};
  call_.ranks.spread(words);
  step = static_cast<Step>(words[0]);
  if (step == Step::gather_inputs) lay_out({words[1], words[2], words[3], words[4]});
  return step;
}

void Exchange::lay_out(const Commons::Address& address) {
  if (!call_.ranks.is_first()) {
    commons_ = &first_ranks_commons;
    if (commons_->address() != address) *commons_ = Commons::open(address);
  }
  is_on_one_node_ = call_.ranks.all_agree(commons_->data() != nullptr);
  whole_ = call_.problem;
  if (commons_->data() == nullptr) return;
  std::byte* next = commons_->data();
  for (Matrix& matrix : whole_.matrices) matrix.data = std::exchange(next, next + packed_bytes(matrix));
}

void Exchange::take(Step step) {
  switch (step) {
    case Step::original: return has_original_run_ = true, call_.original();
    case Step::gather_inputs: return move(&Use::is_read, true);
    case Step::gather_results: return move(&Use::is_written, true);
    case Step::scatter_results: return has_scattered_ = true, move(&Use::is_written, false);
    case Step::end: return;
  }
}

// Across nodes the other triangle travels too, and comes back with the bits that it had.
void Exchange::move(bool Use::*is_moved, bool gathers) const {
  for (const int i : whole_.operands()) {
    if (!(whole_.use_of(i).*is_moved)) continue;
    if (i == Problem::values) {
      move_values(gathers);
    } else {
      is_on_one_node_ ? copy_own_blocks(i, gathers)
                      : call_.ranks.redistribute(call_.shares[i], whole_.matrices[i], gathers);
    }
  }
  call_.ranks.wait_for_all();
}

void Exchange::copy_own_blocks(int operand, bool gathers) const {
  const Matrix& whole = whole_.matrices[operand];
  CopyThreads(1.0 * packed_bytes(whole) / call_.ranks.count()).for_each(whole.columns, [&](int64_t column) {
    call_.for_each_stretch(operand, column, [&](std::byte* own, int64_t row, int64_t count) {
      std::byte* const shared = whole.at(row, column);
      std::memcpy(gathers ? shared : own, gathers ? own : shared, count * whole.element_bytes);
    });
  });
}

void Exchange::move_values(bool gathers) const {
  const Matrix& whole = whole_.matrices[Problem::values];
  std::byte* const own = call_.shares[Problem::values].data;
  if (call_.ranks.is_first()) std::memcpy(gathers ? whole.data : own, gathers ? own : whole.data, packed_bytes(whole));
  if (!gathers) call_.ranks.spread({reinterpret_cast<double*>(own), static_cast<size_t>(whole.rows)});
}

}  // namespace clstream::core::dense
