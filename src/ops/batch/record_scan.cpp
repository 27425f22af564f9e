#include "ops/batch/record_scan.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace clstream::core {
namespace {

using Words4 = unsigned __attribute__((vector_size(16)));
using Words8 = unsigned __attribute__((vector_size(32)));
using Words16 = unsigned __attribute__((vector_size(64)));

// The scan works on how far each field lies above its least valid value. Without a sign, one that lies below looks
// huge. The bits that all share give the lower bound, since a second comparison would halve the speed.
struct Excess {
  std::array<unsigned, RecordScan::max_fields> least_valid{};
  std::array<unsigned, RecordScan::max_fields> common_bits{};
  std::array<unsigned, RecordScan::max_fields> most{};
};

void store_past_cache(Words4* to, Words4 record) {
#ifdef __x86_64__
  _mm_stream_si128(reinterpret_cast<__m128i*>(to), reinterpret_cast<__m128i>(record));
#else
  *to = record;
#endif
}

// One core's speed of writing to memory limits a mixed stack. So the copy is small, bypasses the cache, and is made
// while the scan goes on.
struct Compactor {
  const unsigned* from;
  Words4* to;  // null if no copy is wanted

  template <int stride>
  [[gnu::always_inline]] void copy(int count) {
    if (stride == 3 || to == nullptr) return;
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i, ++to, from += stride) {
      __builtin_prefetch(from + 1024);
      Words4 record;
      std::memcpy(&record, from + 2, sizeof record);
      record[0] = from[0] + (from[1] << Records::compact_bits) + (from[2] << 2 * Records::compact_bits);
      store_past_cache(to, record);
    }
  }
};

// In a group of as many records as a vector has lanes, each lane of each vector keeps to one field.
template <int stride, class Words>
[[gnu::always_inline]] inline void scan_fields(const unsigned* values, int count, Excess& excess, Compactor compactor) {
  constexpr int group = stride * sizeof(Words) / sizeof(unsigned);
  using Group = std::array<Words, stride>;
  using Lanes = std::array<unsigned, group>;
  const auto take = [&](int64_t index, unsigned bits, unsigned most) {
    excess.common_bits[index % stride] &= bits;
    excess.most[index % stride] = std::max(excess.most[index % stride], most);
  };
  const auto take_one = [&](int64_t index) {
    const unsigned value = values[index] - excess.least_valid[index % stride];
    take(index, value, value);
  };
  const int64_t total = int64_t{count} * stride;
  const bool beyond_cache = total > 1 << 18;
  int64_t at = 0;
  for (; at < total && reinterpret_cast<uintptr_t>(values + at) % sizeof(Words) != 0; ++at) take_one(at);
  Lanes least_lanes;
  for (int i = 0; i < group; ++i) least_lanes[i] = excess.least_valid[(at + i) % stride];
  const auto least = std::bit_cast<Group>(least_lanes);
  Group bits;
  Group most{};
  // Not fill(), after which GCC keeps the array in memory, and the scan is slower by a third.
#pragma GCC unroll 8
  for (int v = 0; v < stride; ++v) bits[v] = ~Words{};
  for (; at + group <= total; at += group) {
    if (beyond_cache) {
#pragma GCC unroll 8
      for (int i = 0; i < group; i += 16) __builtin_prefetch(values + at + i + 2048, 0, 2);
    }
#pragma GCC unroll 8
    for (int v = 0; v < stride; ++v) {
      const Words value = reinterpret_cast<const Words*>(values + at)[v] - least[v];
      const Words earlier = most[v];
      bits[v] &= value;
      most[v] = value > earlier ? value : earlier;
    }
    compactor.copy<stride>(group / stride);
  }
  const auto bit_lanes = std::bit_cast<Lanes>(bits);
  const auto most_lanes = std::bit_cast<Lanes>(most);
  for (int i = 0; i < group; ++i) take(at + i, bit_lanes[i], most_lanes[i]);
  for (; at < total; ++at) take_one(at);
  compactor.copy<stride>(count - static_cast<int>((compactor.from - values) / stride));
}

template <class Words>
// NOLINTNEXTLINE(readability-non-const-parameter): the compactor writes to `copy`
[[gnu::always_inline]] inline void scan_with(const Records& records, Excess& excess, int* copy) {
  const auto* values = reinterpret_cast<const unsigned*>(records.host);
  const Compactor compactor{values, reinterpret_cast<Words4*>(copy)};
  if (records.stride == 3) scan_fields<3, Words>(values, records.count, excess, compactor);
  if (records.stride == 6) scan_fields<6, Words>(values, records.count, excess, compactor);
  if (records.stride == 7) scan_fields<7, Words>(values, records.count, excess, compactor);
#ifdef __x86_64__
  if (copy != nullptr) _mm_sfence();
#endif
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] void scan_avx512(const Records& list, Excess& excess, int* copy) {
  scan_with<Words16>(list, excess, copy);
}
[[gnu::target("avx2")]] void scan_avx2(const Records& list, Excess& excess, int* copy) {
  scan_with<Words8>(list, excess, copy);
}
#endif

// For tiny blocks the scan takes longer than the kernel, so it uses the widest vectors that the host has.
void scan_with_widest_vectors(const Records& records, Excess& excess, int* copy) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return scan_avx512(records, excess, copy);
  if (__builtin_cpu_supports("avx2")) return scan_avx2(records, excess, copy);
#endif
  scan_with<Words4>(records, excess, copy);
}

void find_bounds(const Records& records, RecordScan& scan, int* copy) {
  Excess excess;
  excess.common_bits.fill(~0U);
  excess.least_valid.fill(records.index_base);
  std::fill_n(excess.least_valid.begin(), records.first_offset_field(), 1);
  scan_with_widest_vectors(records, excess, copy);
  for (int field = 0; field < records.first_offset_field() + 3; ++field) {
    scan.too_small = scan.too_small || excess.most[field] > INT_MAX - excess.least_valid[field];
    scan.floor[field] = static_cast<int>(excess.common_bits[field] + excess.least_valid[field]);
    scan.most[field] = static_cast<int>(excess.most[field] + excess.least_valid[field]);
  }
}

void take_sample(const Records& records, RecordScan& scan) {
  const int samples = std::min(records.count, 64);
  const int c_field = records.first_offset_field() + 2;
  std::array<int64_t, 3> sums{};
  int repeats = 0;
  for (int64_t i = 0; i < samples; ++i) {
    const int* record = records.host + i * records.count / samples * records.stride;
    for (int field = 0; field < 3; ++field) sums[field] += record[field];
    if (i > 0 && record[c_field] == record[c_field - records.stride]) ++repeats;
  }
  scan.typical = {parts_in(sums[0], samples), parts_in(sums[1], samples), parts_in(sums[2], samples)};
  scan.scattered = 2 * repeats < samples;
}

}  // namespace

RecordScan scan_records(const Records& records, int* compact_copy) {
  RecordScan scan;
  find_bounds(records, scan, compact_copy);
  take_sample(records, scan);
  return scan;
}

}  // namespace clstream::core
