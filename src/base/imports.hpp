// The libraries of the process, and the functions that they import.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace clstream::core {

// Each is known by the address of its name.
using Libraries = std::set<const char*>;

// Those that are wholly loaded when it returns.
Libraries loaded_libraries();
// Those that contain `part`, in the order in which they were loaded.
std::vector<std::string> paths_of_libraries(std::string_view part = "");
// Null if the address lies in none.
const char* library_at(const void* address);

// From now on, these libraries call `instead` for the function of that name.
void divert_import(const Libraries& libraries, std::string_view name, void* instead);

}  // namespace clstream::core
