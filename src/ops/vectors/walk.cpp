#include "ops/vectors/walk.hpp"

namespace clstream::core {
namespace {

int items_for_vectors(const Hardware& hardware) { return hardware.is_cpu() ? 1 : hardware.group_items(256); }

// A GPU needs so many bytes in flight. A CPU fills a few vectors.
int round_for(const Hardware& hardware, ElementType type) {
  return static_cast<int>((hardware.is_cpu() ? 128 : 64) / type.bytes());
}

Array located(const Device& device, const Vectors& vectors, Strided vector, std::string_view role) {
  require(vector.stride > 0 && vector.stride < int64_t{1} << 48, "the stride of {} is {}, but must be from 1 to 2^48",
          role, vector.stride);
  if (vectors.count == 0) return {};
  const Rows rows = rows_of(vector, vectors.type, vectors.count);
  rows.require_valid(role);
  return {device, vector.start, vectors.type.real_bytes(), rows.reach(), role};
}

template <class Real>
Array known_vector(Stream& stream, int components) {
  std::vector<Real> reals(Operands::known_count * components);
  for (int i = 0; i < Operands::known_count; i += 2) reals[i * components] = 1;
  reals[reals.size() - components] = 3;
  return Array(to_device(stream, reals));
}

}  // namespace

Operands Operands::of(const Device& device, const Vectors& vectors) {
  require_support(device, vectors.type);
  const Array y = located(device, vectors, vectors.y, vectors.x.start == vectors.y.start ? "the vector" : "y");
  const Array x = located(device, vectors, vectors.x, "x");
  return {vectors.type,
          x,
          y,
          {static_cast<int64_t>(vectors.count), 0, x.start, vectors.x.stride, y.start, vectors.y.stride}};
}

Operands Operands::known(Stream& stream, ElementType type) {
  const auto make = type.precision == Precision::fp64 ? known_vector<double> : known_vector<float>;
  return {type, make(stream, type.components), make(stream, type.components), {known_count, 0, 0, 1, 0, 1}};
}

Grid Operands::divide(const Hardware& hardware, int64_t most_groups) {
  constexpr int64_t least_on_a_cpu = 1 << 14;
  const int64_t items = items_for_vectors(hardware);
  const int64_t unit = hardware.is_cpu() ? least_on_a_cpu : items * round_for(hardware, type);
  const int64_t units = std::max<int64_t>((walk.count + unit - 1) / unit, 1);
  const int64_t units_per_group = (units + most_groups - 1) / most_groups;
  walk.span = units_per_group * unit;
  return {static_cast<size_t>((units + units_per_group - 1) / units_per_group), static_cast<size_t>(items)};
}

Source vector_source(const Hardware& hardware, ElementType type, std::string_view file,
                     std::span<const char* const> headers) {
  Source source = Source::embedded(file, headers);
  source.define("REAL", real_name(type.precision)).define("COMPONENTS", type.components);
  source.define("ITEMS", items_for_vectors(hardware)).define("ROUND", round_for(hardware, type));
  return source;
}

std::vector<double> reals_of(Stream& stream, const Array& array, ElementType type, size_t count) {
  if (type.precision == Precision::fp64) return to_host<double>(stream, array.region, count);
  const auto floats = to_host<float>(stream, array.region, count);
  return {floats.begin(), floats.end()};
}

}  // namespace clstream::core
