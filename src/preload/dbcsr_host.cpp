#include "preload/dbcsr_host.hpp"

#include <complex>
#include <filesystem>

#include "base/imports.hpp"
#include "preload/cp2k_host.hpp"
#include "preload/fortran_array.hpp"
#include "preload/next_symbol.hpp"

namespace clstream::core::dbcsr {
namespace {

std::complex<double> element_at(const HostArray& array, size_t index, ElementType type) {
  std::array<double, 2> parts{};
  for (int i = 0; i < type.components; ++i) {
    const size_t at = index * type.components + i;
    parts.at(i) = type.is_double() ? reinterpret_cast<const double*>(array.data)[at]
                                   : reinterpret_cast<const float*>(array.data)[at];
  }
  return {parts[0], parts[1]};
}

}  // namespace

// A library of its own has the version in its name. One inside CP2K is as old as that.
std::string objection_to_version(const Caught& caught) {
  constexpr int oldest_minor = 5;
  constexpr int newest_minor = 10;
  const char* const library = library_at(next_symbol(caught, "__dbcsr_mm_sched_MOD_dbcsr_mm_sched_init"));
  std::error_code ignored;
  const std::string name = std::filesystem::canonical(library != nullptr ? library : "", ignored).filename();
  const std::vector<std::string_view> words = split(name, ".");
  if (words.size() >= 4 && words[0] == "libdbcsr") {
    const int minor = parse_number(words[3]).value_or(0);
    return words[2] == "2" && minor >= oldest_minor && minor <= newest_minor ? "" : name;
  }
  return name.starts_with("libcp2k") && !is_checked_cp2k(caught) ? "the DBCSR inside this version of CP2K" : "";
}

Accessors::Accessors(const Caught& caught) {
  const auto find = [&]<class Function>(Function& function, const char* module, const std::string& procedure) {
    function =
        reinterpret_cast<Function>(next_symbol(caught, fmt::format("__dbcsr_{}_MOD_dbcsr_{}", module, procedure)));
    require(function != nullptr, "this DBCSR has no dbcsr_{}", procedure);
  };
  find(area_of_, "methods", "data_area");
  find(type_of_, "data_methods_low", "data_get_type");
  find(used_size_of_, "data_methods_low", "data_get_size_referenced");
  for (size_t i = 0; i < data_of_.size(); ++i)
    find(data_of_[i], "data_methods_low", fmt::format("get_data_p_{}", "sdcz"[i]));
}

std::optional<ElementType> Accessors::type_of(const DataArea* area) const {
  const int code = type_of_(area);
  if (code < 1 || code > 7 || code % 2 == 0) return std::nullopt;
  return ElementType{(code & 2) != 0 ? Precision::fp64 : Precision::fp32, (code & 4) != 0 ? 2 : 1};
}

HostArray Accessors::array_in(const DataArea* area, ElementType type) const {
  if (type_of(area) != type) return {};
  FortranArray<1> array{};
  data_of_.at(type.index())(&array, area, nullptr, nullptr);
  return {static_cast<std::byte*>(array.data), array.packed_size(type.bytes())};
}

HostArray Accessors::panel_of(const void* matrix, ElementType type) const {
  DataArea area = area_of_(matrix);
  const HostArray all = array_in(&area, type);
  return {all.data, std::min<size_t>(all.elements, std::max(used_size_of_(&area), 0))};
}

// By the element in the last row and the first column of the first C, which shows a transposed operand too.
std::optional<bool> reads_alike(const Stack& stack, const Operands& operands, const HostArray& c, ElementType type,
                                const std::function<void()>& on_host) {
  const Reach reach = Reach::of(stack);
  if (reach.a > operands.a.elements || reach.b > operands.b.elements || reach.c > c.elements) return on_host(), false;
  const Record& first = stack.records.front();
  const size_t row = first.shape.m - 1;
  const std::complex<double> before = element_at(c, first.c - 1 + row, type);
  std::complex<double> sum = 0;
  double size = std::abs(before);
  for (const Record& record : stack.records) {
    for (size_t l = 0; record.c == first.c && std::cmp_less(l, record.shape.k); ++l) {
      const auto term = element_at(operands.a, record.a - 1 + row + l * record.shape.m, type) *
                        element_at(operands.b, record.b - 1 + l, type);
      sum += term, size += std::abs(term);
    }
  }
  on_host();
  const double allowed = (type.is_double() ? 1e-10 : 1e-4) * size;
  const double least_normal = type.is_double() ? 1e-200 : 1e-25;
  if (!(std::abs(sum) > 10 * allowed && size > least_normal && size < 1 / least_normal)) return std::nullopt;
  return std::abs(element_at(c, first.c - 1 + row, type) - before - sum) <= allowed;
}

}  // namespace clstream::core::dbcsr
