// Multiplications as DBCSR makes them. The numbers are small and whole, so that every sum is exact.
#include <algorithm>
#include <atomic>
#include <barrier>
#include <deque>
#include <random>

#include "calls.hpp"
#include "mock_dbcsr.hpp"
#include "support.hpp"

namespace {

using Numbers = std::vector<std::complex<double>>;

// A thread's part of C in one layer, and what it must come to.
class Share {
public:
  Share(const MockMultiplication& of, unsigned seed) : of_(of), c_{of.type}, random_(seed) {
    DBCSR(mm_sched, mm_sched_init)(&scheduler_, &c_, &of.layers, &of.layers);
  }

  void process_stack(const mock::Matrix& left, const mock::Matrix& right, bool is_uniform, bool is_first) {
    const int side = of_.side;
    const auto length = [&](int most) { return is_uniform ? most : 1 + static_cast<int>(random_() % most); };
    const auto offset = [&] { return 1 + static_cast<int>(random_() % (left.area->used - (side + 2) * (side + 2))); };
    std::vector<mock::Record> records;
    for (int i = 0; i < of_.records; ++i) {
      mock::Record record{length(side), length(side + 1), length(side + 2), offset(), offset(), 0, is_first ? 1 : 0};
      const bool repeats_c = i % 3 == 2;
      if (repeats_c) record.m = records[i - 2].m, record.n = records[i - 2].n;
      record.c = repeats_c ? records[i - 2].c : new_block(record.m * record.n);
      add_expected(records.emplace_back(record), *left.area, *right.area);
    }
    move_c();
    const mock::StackShape shape{side, side + 1, side + 2, side, side + 1, side + 2, is_uniform ? 1 : 0};
    int success = 0;
    int used_smm = 0;
    DBCSR(mm_hostdrv, mm_hostdrv_process)
    (&scheduler_.driver, &left, &right, records.data(), &of_.records, &shape, &success, &used_smm);
    has_succeeded_ &= success == 1;
    std::ranges::fill(records, mock::Record{});
  }

  // As another layer's results arrive.
  void add_to_first_element() {
    if (!expected_.empty()) c_.set(0, c_.get(0) + 1.0), expected_[0] += 1;
  }

  bool ends_right() {
    move_c();
    DBCSR(mm_sched, mm_sched_finalize)(&scheduler_);
    for (size_t i = 0; i < expected_.size(); ++i) has_succeeded_ &= c_.get(i) == expected_[i];
    return has_succeeded_;
  }

private:
  int new_block(int elements) {
    const size_t first = expected_.size();
    expected_.resize(first + elements, 3);
    c_.bytes.resize(expected_.size() * c_.element_bytes());
    for (size_t i = first; i < expected_.size(); ++i) c_.set(i, 3);
    return static_cast<int>(first) + 1;
  }

  void move_c() { c_.bytes = std::vector(c_.bytes); }

  void add_expected(const mock::Record& r, const mock::Area& a, const mock::Area& b) {
    Numbers column(r.m);
    for (int l = 0; l < r.k; ++l) {
      for (int i = 0; i < r.m; ++i) column[i] = a.get(r.a - 1 + l * r.m + i);
      for (int j = 0; j < r.n; ++j) {
        const std::complex<double> factor = b.get(r.b - 1 + j * r.k + l);
        for (int i = 0; i < r.m; ++i) expected_[r.c - 1 + j * r.m + i] += column[i] * factor;
      }
    }
  }

  const MockMultiplication& of_;
  mock::Scheduler scheduler_;
  mock::Area c_;
  Numbers expected_;
  std::minstd_rand random_;
  bool has_succeeded_ = true;
};

// What lies past its used part must not matter.
void overwrite(mock::Area& panel, int elements, std::minstd_rand& random) {
  const auto number = [&] { return static_cast<double>(random() % 7) - 3; };
  panel.used = elements;
  panel.bytes.assign(size_t{2} * elements * panel.element_bytes(), std::byte{0xff});
  for (int i = 0; i < elements; ++i) panel.set(i, {number(), number()});
}

}  // namespace

// The second tick is empty, and in the others a third of the threads have no stack.
char MockMultiplication::run() const {
  static std::minstd_rand random;
  const auto seed = static_cast<unsigned>(random());
  mock::Area a{type};
  mock::Area b{type};
  std::barrier tick(threads, [&]() noexcept {
    for (mock::Area* panel : {&a, &b}) overwrite(*panel, panel_elements + (side + 2) * (side + 2), random);
  });
  const long products_before = mock_product_count();
  std::atomic<bool> is_right = true;
  in_threads(threads, [&](int thread) {
    std::deque<Share> shares;
    for (int layer = 0; layer < layers; ++layer) shares.emplace_back(*this, seed + thread * layers + layer);
    for (int now = 0; now < ticks; ++now) {
      tick.arrive_and_wait();
      Share& share = shares[now % layers];
      for (int stack = 0; now != 1 && (thread + now) % 3 != 1 && stack < stacks; ++stack)
        share.process_stack({&a}, {&b}, stack % 2 == 0, thread + stack == 0 && (now == 0 || counts_each_tick));
      DBCSR(mm_sched, mm_sched_barrier)();
      share.add_to_first_element();
    }
    tick.arrive_and_wait();
    for (Share& share : shares) share.ends_right() || (is_right = false);
  });
  if (!is_right) return 'X';
  return mock_product_count() > products_before ? 'H' : 'D';
}
