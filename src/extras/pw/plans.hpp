// The FFT plans that PW has used lately.
#pragma once

#include <clstream/fft.h>

#include "entry.hpp"
#include "pw/recent.hpp"

namespace clstream::pw {

class Plans {
public:
  explicit Plans(clstream_device* device) : device_(device) {}

  // Real, along x and y.
  const clstream_fft_plan* of_planes(int nx, int ny, int count) {
    return find({planes, nx, ny, count}, clstream_fft_plan_3d, CLSTREAM_DOUBLE, 0, std::array{nx, ny, 1}.data(), count);
  }
  // Complex, along the slowest axis.
  const clstream_fft_plan* of_columns(int length, int count) {
    const clstream_fft_layout across{count, 1};
    return find({columns, length, count}, clstream_fft_plan_1d, CLSTREAM_COMPLEX_DOUBLE, length, count, across, across);
  }
  // Likewise, but in the spectrum that axis is the fastest.
  const clstream_fft_plan* of_pass(int length, int count) {
    return find({pass, length, count}, clstream_fft_plan_1d, CLSTREAM_COMPLEX_DOUBLE, length, count,
                clstream_fft_layout{count, 1}, clstream_fft_layout{1, length});
  }

private:
  enum Kind { planes, columns, pass };
  using Key = std::array<int, 4>;
  using Plan = detail::Owner<clstream_fft_plan, clstream_fft_destroy>;

  const clstream_fft_plan* find(const Key& key, auto planner, auto... arguments) {
    return known_.get(key, [&] { return Plan(detail::made_by<clstream_fft_plan*>(planner, device_, arguments...)); })
        .get();
  }

  clstream_device* device_;
  Recent<Key, Plan, 48> known_;
};

}  // namespace clstream::pw
