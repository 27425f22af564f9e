// The DBCSR that this process runs: its accessors, and whether it is one that we know.
#pragma once

#include <optional>

#include "offload/dbcsr/stack.hpp"
#include "preload/caught.h"

namespace clstream::core::dbcsr {

// A handle of one word. A host driver begins with that of its C.
using DataArea = void*;

// Why it is to be left alone, as far as its version tells. Empty if nothing does.
std::string objection_to_version(const Caught& caught);

class Accessors {
public:
  // Throws if it lacks one.
  explicit Accessors(const Caught& caught);

  // Nothing for a type that we do not know.
  [[nodiscard]] std::optional<ElementType> type_of(const DataArea* area) const;
  // All that is allocated.
  [[nodiscard]] HostArray array_in(const DataArea* area, ElementType type) const;
  // What is in use.
  [[nodiscard]] HostArray panel_of(const void* matrix, ElementType type) const;

private:
  DataArea (*area_of_)(const void* matrix);
  int (*type_of_)(const DataArea*);
  int (*used_size_of_)(const DataArea*);
  std::array<void (*)(void* descriptor, const DataArea*, const int* lower, const int* upper), 4> data_of_{};
};

// Runs a stack on the host, and says whether that has changed C as we read the stack. Nothing if it cannot tell.
std::optional<bool> reads_alike(const Stack& stack, const Operands& operands, const HostArray& c, ElementType type,
                                const std::function<void()>& on_host);

}  // namespace clstream::core::dbcsr
