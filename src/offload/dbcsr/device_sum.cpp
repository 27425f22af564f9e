#include "offload/dbcsr/device_sum.hpp"

#include "offload/gemm/on_host.hpp"
#include "ops/batch/batch.hpp"
#include "ops/batch/grouping.hpp"
#include "ops/gemm/on_device.hpp"
#include "ops/vectors/vectors.hpp"
#include "runtime/summary.hpp"

namespace clstream::core::dbcsr {
namespace {

constexpr int mixed_stride = 6;

// DBCSR merges full matrices into a few such blocks, which the batch kernels could not spread over a device.
bool is_large(Shape shape) { return 1.0 * shape.m * shape.n * shape.k >= 1 << 23; }

int stride_of(Shape shape) { return shape == Shape{} ? mixed_stride : 3; }

std::vector<Record> records_in(Shape shape, const std::vector<int>& list) {
  std::vector<Record> records;
  for (size_t at = 0; at < list.size(); at += stride_of(shape)) {
    const int* const offsets = &list[at + stride_of(shape) - 3];
    const Shape own = shape == Shape{} ? Shape{list[at], list[at + 1], list[at + 2]} : shape;
    records.push_back({own, offsets[0], offsets[1], offsets[2], 0});
  }
  return records;
}

Stack mixed_stack_of(std::span<const Record> records) {
  Shape most;
  for (const Record& record : records)
    most = {std::max(most.m, record.shape.m), std::max(most.n, record.shape.n), std::max(most.k, record.shape.k)};
  return {records, most, false};
}

// One product of zeros, in the way that the real ones will go.
void try_out(Device& device, ElementType type, Shape shape) {
  const Record record{is_large(shape) ? Shape{256, 256, 256} : shape, 1, 1, 1, 0};
  const Stack stack{{&record, 1}, record.shape, false};
  const Reach reach = Reach::of(stack);
  std::vector<std::byte> zeros(std::max({reach.a, reach.b, reach.c}) * type.bytes());
  const HostArray array{zeros.data(), zeros.size() / type.bytes()};
  Panels panels;
  panels.reopen({array, array, {}});
  DeviceSum sum(device);
  sum.begin(type);
  sum.upload(panels);
  sum.gather(stack, reach);
  sum.launch(panels);
  sum.add_to(array);
}

}  // namespace

int kernel_class_of(const Stack& stack) {
  const auto side = static_cast<unsigned>(std::max({stack.largest.m, stack.largest.n, 16}));
  return is_large(stack.largest) ? 0 : static_cast<int>(std::min<unsigned>(std::bit_width(side - 1), 7)) - 3;
}

Preparation preparation_for(Device& device, ElementType type, const Stack& stack) {
  return {fmt::format("DBCSR {} {}", type.name(), kernel_class_of(stack)),
          [=, &device, shape = stack.largest] { try_out(device, type, shape); }};
}

// For the blocks of atoms, of molecules or orbitals, and for merged ones, and what else those come to need.
std::vector<Preparation> usual_preparations(Device& device) {
  const auto for_side = [&](int side) { return preparation_for(device, {}, {{}, {side, side, side}, true}); };
  return {for_side(16),
          for_side(32),
          for_side(256),
          {"adding", [&device] { build_combine_kernel(device, {}); }},
          {"grouping", [&device] { Grouper::build_optional(device); }}};
}

void DeviceSum::gather(const Stack& stack, const Reach& reach) {
  const bool has_large = is_large(stack.largest);
  const bool is_pure = stack.is_uniform && !has_large;
  std::vector<int>& list = waiting_[is_pure ? stack.largest : Shape{}];
  if (has_large) waiting_large_.reserve(waiting_large_.size() + stack.records.size());
  size_t end = list.size();
  list.resize(end + stack.records.size() * (is_pure ? 3 : mixed_stride));
  for (const Record& record : stack.records) {
    const auto [m, n, k] = record.shape;
    if (has_large && is_large(record.shape)) {
      waiting_large_.push_back(record);
      continue;
    }
    if (!is_pure) list[end++] = m, list[end++] = n, list[end++] = k;
    list[end++] = record.a, list[end++] = record.b, list[end++] = record.c;
  }
  list.resize(end);
  waiting_count_ += stack.records.size();
  reach_.add(reach);
}

void DeviceSum::cover_reach() {
  if (reach_.c <= zeroed_) return;
  const size_t bytes = reach_.c * type_.bytes();
  const size_t used = zeroed_ * type_.bytes();
  if (sum_.size() < bytes) {
    Buffer<std::byte> larger(bytes + bytes / 2, products_->device());
    if (used > 0) copy(*products_, larger.data(), sum_.data(), used);
    sum_ = std::move(larger);
  }
  sum_.subspan(used, bytes - used).zero(*products_);
  zeroed_ = reach_.c;
}

// A GEMM takes several launches, and a failure between them must leave no half of it in the sum.
void DeviceSum::multiply_large(const Record& record, const std::byte* a, const std::byte* b) {
  const auto [m, n, k] = record.shape;
  const size_t bytes = type_.bytes();
  const size_t elements = size_t{1} * m * n;
  std::byte* const product = large_product_.room(elements * bytes, products_->device()).data();
  const gemm::Gemm gemm{type_, 'N', 'N',     m, n, k, 1, a + (record.a - 1) * bytes, m, b + (record.b - 1) * bytes,
                        k,     0,   product, m};
  as_operation(
      *products_, [&] { return gemm.name(); }, gemm.flops(), [&] { multiply_on_device(*products_, gemm); });
  const clstream_factor one{{1, 0}, nullptr, nullptr};
  combine(*products_, {type_, elements, {product}, {sum_.data() + (record.c - 1) * bytes}}, one, one);
  holds_products_ = true;
}

void DeviceSum::launch(const Panels& panels) {
  if (waiting_count_ == 0) return;
  const auto [a, b] = panels.await(*products_);
  cover_reach();
  has_launched_ = true;
  for (auto& [shape, list] : waiting_) {
    if (list.empty()) continue;
    const Records records{static_cast<int>(list.size() / stride_of(shape)), stride_of(shape), 1, list.data()};
    multiply(*products_, {.type = type_, .shape = shape, .a = a, .b = b, .c = sum_.data(), .records = records});
    list.clear();
    holds_products_ = true;
  }
  for (; !waiting_large_.empty(); waiting_large_.pop_back()) multiply_large(waiting_large_.back(), a, b);
  waiting_count_ = 0;
  products_->flush();
}

void DeviceSum::hand_back(const std::function<void(const Stack&)>& take) {
  waiting_count_ = 0;
  for (const auto& [shape, list] : std::exchange(waiting_, {})) {
    if (!list.empty()) take(mixed_stack_of(records_in(shape, list)));
  }
  if (!waiting_large_.empty()) take(mixed_stack_of(std::exchange(waiting_large_, {})));
}

Marker DeviceSum::end_of_products() { return std::exchange(has_launched_, false) ? products_->mark() : Marker{}; }

void DeviceSum::add_to(const HostArray& c) {
  const size_t first = reach_.first_c;
  if (holds_products_) {
    require(zeroed_ <= c.elements, "DBCSR's C has {} elements, but its products reach {}", c.elements, zeroed_);
    const auto add = [&](std::byte* host, const std::byte* arrived, size_t bytes) {
      gemm::update_elements(type_, host, bytes, 1, arrived);
    };
    const size_t skipped = first * type_.bytes();
    // A copy may succeed behind a kernel that has failed.
    products_->sync();
    staging_on(*copies_).download(route_of({c.data + skipped, zeroed_ - first}, type_), sum_.data() + skipped,
                                  {.merge = add});
  }
  // A job's shapes may change without end, and their lists would stay.
  constexpr size_t most_shapes_kept = 64;
  if (waiting_.size() > most_shapes_kept) waiting_.clear();
  begin(type_);
}

}  // namespace clstream::core::dbcsr
