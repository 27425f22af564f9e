#include "ops/survey.hpp"

#include <algorithm>
#include <bit>

namespace clstream {
namespace {

using Ints4 = int __attribute__((vector_size(16)));
using Ints8 = int __attribute__((vector_size(32)));
using Ints16 = int __attribute__((vector_size(64)));

// In a group of as many records as a vector has lanes, each lane of each vector keeps to one field.
template <int stride, class Ints>
[[gnu::always_inline]] inline void find_extremes(const int* values, int count, Survey& survey) {
  constexpr int group = stride * sizeof(Ints) / sizeof(int);
  const auto take = [&](int64_t index, int low, int high) {
    survey.least[index % stride] = std::min(survey.least[index % stride], low);
    survey.most[index % stride] = std::max(survey.most[index % stride], high);
  };
  const auto aligned = [&](int64_t index) { return reinterpret_cast<uintptr_t>(values + index) % sizeof(Ints) == 0; };
  const int64_t total = int64_t{count} * stride;
  int64_t at = 0;
  for (; at < total && !aligned(at); ++at) take(at, values[at], values[at]);
  std::array<Ints, stride> least;
  std::array<Ints, stride> most;
  least.fill(Ints{} + INT_MAX);
  most.fill(Ints{} + INT_MIN);
  for (; at + group <= total; at += group) {
    const auto* vectors = reinterpret_cast<const Ints*>(values + at);
#pragma GCC unroll 8
    for (int v = 0; v < stride; ++v) {
      const Ints loaded = vectors[v];
      const Ints low = least[v];
      const Ints high = most[v];
      least[v] = loaded < low ? loaded : low;
      most[v] = loaded > high ? loaded : high;
    }
  }
  const auto lows = std::bit_cast<std::array<int, group>>(least);
  const auto highs = std::bit_cast<std::array<int, group>>(most);
  for (int i = 0; i < group; ++i) take(at + i, lows[i], highs[i]);
  for (; at < total; ++at) take(at, values[at], values[at]);
}

template <class Ints>
[[gnu::always_inline]] inline void scan_with(const Records& records, Survey& survey) {
  if (records.stride == 3) find_extremes<3, Ints>(records.host, records.count, survey);
  if (records.stride == 6) find_extremes<6, Ints>(records.host, records.count, survey);
  if (records.stride == 7) find_extremes<7, Ints>(records.host, records.count, survey);
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] void scan_avx512(const Records& list, Survey& survey) { scan_with<Ints16>(list, survey); }
[[gnu::target("avx2")]] void scan_avx2(const Records& list, Survey& survey) { scan_with<Ints8>(list, survey); }
#endif

// For tiny blocks the scan takes longer than the kernel, so it uses the widest vectors that the host has.
void scan(const Records& records, Survey& survey) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return scan_avx512(records, survey);
  if (__builtin_cpu_supports("avx2")) return scan_avx2(records, survey);
#endif
  scan_with<Ints4>(records, survey);
}

void take_sample(const Records& records, Survey& survey) {
  const int samples = std::min(records.count, 64);
  const int c_field = records.first_offset_field() + 2;
  std::array<int64_t, 3> sums{};
  int repeats = 0;
  for (int64_t i = 0; i < samples; ++i) {
    const int* record = records.host + i * records.count / samples * records.stride;
    for (int field = 0; field < 3; ++field) sums[field] += record[field];
    if (i > 0 && record[c_field] == record[c_field - records.stride]) ++repeats;
  }
  survey.typical = {ceil_div(sums[0], samples), ceil_div(sums[1], samples), ceil_div(sums[2], samples)};
  survey.scattered = 2 * repeats < samples;
}

}  // namespace

Survey survey_records(const Records& records) {
  Survey survey;
  survey.least.fill(INT_MAX);
  survey.most.fill(INT_MIN);
  scan(records, survey);
  take_sample(records, survey);
  return survey;
}

}  // namespace clstream
