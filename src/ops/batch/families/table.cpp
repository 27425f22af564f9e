#include "ops/batch/families/family.hpp"

namespace clstream::core {

std::span<const Family* const> families() {
#define ADDRESS_OF(identifier, name) &identifier##_family,
  static constexpr std::array table{CLSTREAM_FAMILIES(ADDRESS_OF)};
  return table;
}

}  // namespace clstream::core
