#include "preload/next_symbol.hpp"

#include <dlfcn.h>

#include "api/boundary.hpp"
#include "base/imports.hpp"
#include "base/text.hpp"

namespace clstream::core {
namespace {

// The process may have both of ours.
bool is_in_a_stand_in(const Caught& caught, const void* symbol) {
  const char* const library = library_at(symbol);
  return library == library_at(reinterpret_cast<void*>(caught.find_next)) || contains(library, "libclstream-");
}

// In a library and those that it needs. One that has it stays loaded, since the address is remembered.
void* symbol_in(const char* library, const Caught& caught, const std::string& name) {
  void* const handle = library != nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return nullptr;
  void* const symbol = dlsym(handle, name.c_str());
  if (symbol != nullptr && !is_in_a_stand_in(caught, symbol)) return symbol;
  dlclose(handle);
  return nullptr;
}

}  // namespace

void* next_symbol(const Caught& caught, const std::string& name) {
  if (void* const shared = caught.find_next(name.c_str())) return shared;
  if (void* const callers = symbol_in(library_at(caught.caller), caught, name)) return callers;
  for (const std::string& library : paths_of_libraries()) {
    if (void* const any = symbol_in(library.c_str(), caught, name)) return any;
  }
  return nullptr;
}

void* next_of(const Caught& caught) {
  if (caught.next != nullptr) return caught.next;
  void* const next = remembered<void*>(caught, [&] { return next_symbol(caught, caught.name); });
  if (next == nullptr) or_abort(caught.name, [] { fail(CLSTREAM_UNSUPPORTED, "no library of the program has it"); });
  return next;
}

}  // namespace clstream::core
