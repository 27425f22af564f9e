#include "base/settings.hpp"
#include "batch/families/family.hpp"

namespace clstream::core {

// NOLINTNEXTLINE(readability-redundant-declaration): only where the build has combined the files
extern const Family mma_sm80_family, mma_family, mfma_family, cpu_family;

std::span<const Family* const> families() {
  static constexpr std::array table{&portable_family, &mma_sm80_family, &mma_family, &mfma_family, &cpu_family};
  return table;
}

std::vector<std::string_view> family_names() {
  std::vector<std::string_view> names;
  for (const Family* family : families()) names.emplace_back(family->name);
  return names;
}

}  // namespace clstream::core
