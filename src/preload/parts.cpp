#include "preload/parts.hpp"

#include <string_view>
#include <vector>

#include "preload/run_member.hpp"

namespace clstream::core {

namespace {

void leave_if_needed(void (*first)()) {
  if (must_leave_run()) first(), leave_run();
}

}  // namespace

Parts parts() {
#define ADDRESS_OF_PART(name) &name##_part,
  static const auto* const table = new std::vector<Part*>{CLSTREAM_PARTS(ADDRESS_OF_PART)};
  return *table;
}

extern "C" Handler* clstream_private_handler(const char* symbol) {
  enter_run(parts());
  if (*symbol == 0) return reinterpret_cast<Handler*>(&leave_if_needed);
#define RETURN_IF_ASKED(name) \
  if (std::string_view(symbol) == #name) return handler_of_##name.function;
  CLSTREAM_SYMBOLS(RETURN_IF_ASKED)
  return nullptr;
}

}  // namespace clstream::core
