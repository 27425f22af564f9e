#include "preload/parts.hpp"

#include <vector>

#include "preload/job.hpp"

namespace clstream::core {

Parts parts() {
#define ADDRESS_OF_PART(name) &name##_part,
  static const auto* const table = new std::vector<Part*>{CLSTREAM_PARTS(ADDRESS_OF_PART)};
  return *table;
}

extern "C" Handler* clstream_private_handler(const char* symbol) {
  join_job(parts());
  if (*symbol == 0) return [] {};
#define RETURN_IF_ASKED(name) \
  if (std::string_view(symbol) == #name) return handler_of_##name.function;
  CLSTREAM_SYMBOLS(RETURN_IF_ASKED)
  return nullptr;
}

}  // namespace clstream::core
