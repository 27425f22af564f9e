#include "batch/job.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/settings.hpp"
#include "batch/record_scan.hpp"

namespace clstream::core {
namespace {

void require_valid(Shape shape, int entry) {
  require(shape.is_valid(),
          "entry {} has the shape {}x{}x{}: dimensions must be positive, and no block may exceed {} elements", entry,
          shape.m, shape.n, shape.k, max_block_elements);
}

// Each operand must hold at least `least_sizes` elements.
void locate_operands(const Device& device, const Batch& batch, std::array<int64_t, 3> least_sizes, Job& job) {
  const std::array<const void*, 3> pointers{batch.a, batch.b, batch.c};
  const std::array arrays{&job.a, &job.b, &job.c};
  constexpr std::array names{"A", "B", "C"};
  for (int i = 0; i < 3; ++i) {
    if (job.is_bounded) {
      require(std::cmp_less_equal(least_sizes[i], batch.sizes[i]), "{} has {} elements, but a block of it needs {}",
              names[i], batch.sizes[i], least_sizes[i]);
    }
    *arrays[i] = Array(device, pointers[i], job.type.real_bytes(), least_sizes[i] * job.type.bytes(), names[i]);
    const size_t allocated = arrays[i]->region.bytes() / job.type.bytes();
    job.capacities[i] = static_cast<int64_t>(job.is_bounded ? std::min(allocated, batch.sizes[i]) : allocated);
  }
}

// Names the first entry that is wrong, if one is.
void check_each(const Job& job, const int* records) {
  const Records& layout = job.layout;
  for (int entry = 0; entry < layout.count; ++entry, records += layout.stride) {
    const Shape shape = layout.have_shapes() ? Shape{records[0], records[1], records[2]} : job.largest;
    require_valid(shape, entry);
    const auto size = block_sizes(shape);
    for (int i = 0; i < 3; ++i) {
      const int offset = records[layout.first_offset_field() + i];
      require(offset >= layout.index_base && offset - layout.index_base + size[i] <= job.capacities[i],
              "entry {} (counting from 0) is out of range: its {} has {} elements at offset {} (counting from {}), "
              "but the {} has {} from the pointer on",
              entry, "ABC"[i], size[i], offset, layout.index_base, job.is_bounded ? "array" : "allocation",
              job.capacities[i]);
    }
  }
}

// From the extremes alone. For one shape that is exact. For several, a large block may still overhang the end,
// unless the job is bounded: then a doubt is enough to have each entry looked at.
bool looks_sound(const Job& job, const RecordScan& scan) {
  if (scan.too_small || !job.largest.is_valid()) return false;
  const auto size = block_sizes(job.is_bounded ? job.largest : job.smallest);
  const int field = job.layout.first_offset_field();
  for (int i = 0; i < 3; ++i) {
    if (scan.most[field + i] - job.layout.index_base + size[i] > job.capacities[i]) return false;
  }
  return true;
}

void study_host_records(Job& job, int* compact_copy = nullptr) {
  const Records& layout = job.layout;
  const RecordScan scan = scan_records(layout, compact_copy);
  if (layout.have_shapes()) {
    job.smallest = {scan.floor[0], scan.floor[1], scan.floor[2]};
    job.largest = {scan.most[0], scan.most[1], scan.most[2]};
    job.typical = scan.typical;
  }
  job.scattered = scan.scattered;
  if (!looks_sound(job, scan) || settings().check) check_each(job, layout.host);
}

void study_and_stage_records(Stream& stream, Job& job) {
  Records& layout = job.layout;
  job.staged = stream.workspace().take_staging(layout.bytes());
  int* const staged = reinterpret_cast<int*>(job.staged.memory->data());
  study_host_records(job, layout.have_shapes() ? staged : nullptr);
  const auto [m, n, k] = job.largest;
  if (layout.have_shapes() && (m | n | k) >> Records::compact_bits == 0) {
    layout.stride = Records::compact_stride;
  } else {
    std::memcpy(staged, layout.host, layout.bytes());
  }
}

void study_device_records(Stream& stream, Job& job) {
  const Records& layout = job.layout;
  job.records = Array(stream.device(), layout.device, sizeof(int), layout.bytes(), "the list");
  if (layout.host != nullptr) study_host_records(job);
  if (settings().check) check_each(job, to_host<int>(stream, job.records.region, layout.bytes() / sizeof(int)).data());
}

}  // namespace

int Job::bin_width() const {
  const int64_t width = std::max(block_sizes(smallest)[2], block_sizes(largest)[2] / 16);
  return static_cast<int>(std::min(width, max_block_elements));
}

Job prepare(Stream& stream, const Batch& batch) {
  const Device& device = stream.device();
  batch.type.require_fits(batch.alpha, "alpha");
  require_support(device, batch.type);
  Job job{
      .type = batch.type, .alpha = batch.alpha, .transposed_up_to = batch.transposed_up_to, .layout = batch.records};
  job.reproducible = is_reproducible();
  job.is_bounded = batch.sizes != nullptr;
  std::array<int64_t, 3> least_size{1, 1, 1};
  if (!job.layout.have_shapes()) {
    require_valid(batch.shape, 0);
    job.smallest = job.largest = job.typical = batch.shape;
    least_size = block_sizes(batch.shape);
  }
  locate_operands(device, batch, least_size, job);
  const Records& list = batch.records;
  if (list.host != nullptr || list.have_shapes()) check_host_range(list.host, list.bytes(), "the list on the host");
  if (list.device == nullptr && list.host != nullptr) {
    study_and_stage_records(stream, job);
  } else {
    study_device_records(stream, job);
  }
  return job;
}

}  // namespace clstream::core
