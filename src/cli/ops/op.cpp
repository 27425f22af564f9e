#include "cli/ops/op.hpp"

#include "tables.h"

namespace clstream::cli {

#define DECLARE(name) extern const Op name##_op;
CLSTREAM_OPS(DECLARE)

std::span<const Op* const> ops() {
#define ADDRESS(name) &name##_op,
  static constexpr std::array table{CLSTREAM_OPS(ADDRESS)};
  return table;
}

std::vector<std::string> op_names() {
  std::vector<std::string> names;
  std::ranges::transform(ops(), std::back_inserter(names), &Op::name);
  return names;
}

}  // namespace clstream::cli
