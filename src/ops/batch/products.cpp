#include "ops/batch/products.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/settings.hpp"
#include "ops/batch/record_scan.hpp"

namespace clstream::core {
namespace {

void require_valid(Shape shape, int entry) {
  require(shape.is_valid(),
          "entry {} has the shape {}x{}x{}: dimensions must be positive, and no block may exceed {} elements", entry,
          shape.m, shape.n, shape.k, max_block_elements);
}

// Each operand must hold at least `least_sizes` elements.
void locate_operands(const Device& device, const Batch& batch, std::array<int64_t, 3> least_sizes, Products& products) {
  const std::array<const void*, 3> pointers{batch.a, batch.b, batch.c};
  const std::array arrays{&products.a, &products.b, &products.c};
  constexpr std::array names{"A", "B", "C"};
  for (int i = 0; i < 3; ++i) {
    if (products.is_bounded) {
      require(std::cmp_less_equal(least_sizes[i], batch.sizes[i]), "{} has {} elements, but a block of it needs {}",
              names[i], batch.sizes[i], least_sizes[i]);
    }
    *arrays[i] =
        Array(device, pointers[i], products.type.real_bytes(), least_sizes[i] * products.type.bytes(), names[i]);
    const size_t allocated = arrays[i]->region.bytes() / products.type.bytes();
    products.capacities[i] =
        static_cast<int64_t>(products.is_bounded ? std::min(allocated, batch.sizes[i]) : allocated);
  }
}

// Names the first entry that is wrong, if one is.
void check_each(const Products& products, const int* records) {
  const Records& layout = products.layout;
  for (int entry = 0; entry < layout.count; ++entry, records += layout.stride) {
    const Shape shape = layout.have_shapes() ? Shape{records[0], records[1], records[2]} : products.largest;
    require_valid(shape, entry);
    const auto size = block_sizes(shape);
    for (int i = 0; i < 3; ++i) {
      const int offset = records[layout.first_offset_field() + i];
      require(offset >= layout.index_base && offset - layout.index_base + size[i] <= products.capacities[i],
              "entry {} (counting from 0) is out of range: its {} has {} elements at offset {} (counting from {}), "
              "but the {} has {} from the pointer on",
              entry, "ABC"[i], size[i], offset, layout.index_base, products.is_bounded ? "array" : "allocation",
              products.capacities[i]);
    }
  }
}

// From the extremes alone. For one shape that is exact. For several, a large block may still overhang the end,
// unless the products are bounded: then a doubt is enough to have each entry looked at.
bool looks_sound(const Products& products, const RecordScan& scan) {
  if (scan.too_small || !products.largest.is_valid()) return false;
  const auto size = block_sizes(products.is_bounded ? products.largest : products.smallest);
  const int field = products.layout.first_offset_field();
  for (int i = 0; i < 3; ++i) {
    if (scan.most[field + i] - products.layout.index_base + size[i] > products.capacities[i]) return false;
  }
  return true;
}

void study_host_records(Products& products, int* compact_copy = nullptr) {
  const Records& layout = products.layout;
  const RecordScan scan = scan_records(layout, compact_copy);
  if (layout.have_shapes()) {
    products.smallest = {scan.floor[0], scan.floor[1], scan.floor[2]};
    products.largest = {scan.most[0], scan.most[1], scan.most[2]};
    products.typical = scan.typical;
  }
  products.scattered = scan.scattered;
  if (!looks_sound(products, scan) || settings().check) check_each(products, layout.host);
}

void study_and_stage_records(Stream& stream, Products& products) {
  Records& layout = products.layout;
  int* const staged = reinterpret_cast<int*>(products.staged.emplace(stream.ring(), layout.bytes()).data());
  study_host_records(products, layout.have_shapes() ? staged : nullptr);
  const auto [m, n, k] = products.largest;
  if (layout.have_shapes() && (m | n | k) >> Records::compact_bits == 0) {
    layout.stride = Records::compact_stride;
  } else {
    std::memcpy(staged, layout.host, layout.bytes());
  }
}

void study_device_records(Stream& stream, Products& products) {
  const Records& layout = products.layout;
  products.records = Array(stream.device(), layout.device, sizeof(int), layout.bytes(), "the list");
  if (layout.host != nullptr) study_host_records(products);
  if (settings().check)
    check_each(products, to_host<int>(stream, products.records.region, layout.bytes() / sizeof(int)).data());
}

}  // namespace

int Products::bin_width() const {
  const int64_t width = std::max(block_sizes(smallest)[2], block_sizes(largest)[2] / 16);
  return static_cast<int>(std::min(width, max_block_elements));
}

Products prepare(Stream& stream, const Batch& batch) {
  const Device& device = stream.device();
  batch.type.require_fits(batch.alpha, "alpha");
  require_support(device, batch.type);
  Products products{
      .type = batch.type, .alpha = batch.alpha, .transposed_up_to = batch.transposed_up_to, .layout = batch.records};
  products.reproducible = is_reproducible();
  products.is_bounded = batch.sizes != nullptr;
  std::array<int64_t, 3> least_size{1, 1, 1};
  if (!products.layout.have_shapes()) {
    require_valid(batch.shape, 0);
    products.smallest = products.largest = products.typical = batch.shape;
    least_size = block_sizes(batch.shape);
  }
  locate_operands(device, batch, least_size, products);
  const Records& list = batch.records;
  if (list.host != nullptr || list.have_shapes()) check_host_range(list.host, list.bytes(), "the list on the host");
  if (list.device == nullptr && list.host != nullptr) {
    study_and_stage_records(stream, products);
  } else {
    study_device_records(stream, products);
  }
  return products;
}

}  // namespace clstream::core
