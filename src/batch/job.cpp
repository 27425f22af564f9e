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

std::array<int64_t, 3> block_sizes(Shape s) { return {int64_t{s.m} * s.k, int64_t{s.k} * s.n, int64_t{s.m} * s.n}; }

std::array<int64_t, 3> capacities(const Job& job) {
  const auto elements = [&](const Array& array) {
    return static_cast<int64_t>(array.region.bytes() / job.type.bytes());
  };
  return {elements(job.a), elements(job.b), elements(job.c)};
}

// Names the first entry that is wrong, if one is.
void check_each(const Job& job, const int* records) {
  const Records& layout = job.layout;
  const auto capacity = capacities(job);
  for (int entry = 0; entry < layout.count; ++entry, records += layout.stride) {
    const Shape shape = layout.have_shapes() ? Shape{records[0], records[1], records[2]} : job.largest;
    require_valid(shape, entry);
    const auto size = block_sizes(shape);
    for (int i = 0; i < 3; ++i) {
      const int offset = records[layout.first_offset_field() + i];
      require(offset >= layout.index_base && offset - layout.index_base + size[i] <= capacity[i],
              "entry {} (counting from 0) is out of range: its {} has {} elements at offset {} (counting from {}), "
              "but the allocation has {} from the pointer on",
              entry, "ABC"[i], size[i], offset, layout.index_base, capacity[i]);
    }
  }
}

// From the extremes alone. For one shape that is exact; for several, a large block may still overhang the end.
bool looks_sound(const Job& job, const RecordScan& scan) {
  if (scan.too_small || !job.largest.is_valid()) return false;
  const auto size = block_sizes(job.smallest);
  const auto capacity = capacities(job);
  const int field = job.layout.first_offset_field();
  for (int i = 0; i < 3; ++i) {
    if (scan.most[field + i] - job.layout.index_base + size[i] > capacity[i]) return false;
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
  std::array<int64_t, 3> least_size{1, 1, 1};
  if (!job.layout.have_shapes()) {
    require_valid(batch.shape, 0);
    job.smallest = job.largest = job.typical = batch.shape;
    least_size = block_sizes(batch.shape);
  }
  const size_t word = batch.type.real_bytes();
  job.a = Array(device, batch.a, word, least_size[0] * batch.type.bytes(), "A");
  job.b = Array(device, batch.b, word, least_size[1] * batch.type.bytes(), "B");
  job.c = Array(device, batch.c, word, least_size[2] * batch.type.bytes(), "C");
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
