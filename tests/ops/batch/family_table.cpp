#include "family_table.hpp"

#include <filesystem>

#include "ops/batch/families/family.hpp"

std::vector<RunnableFamily> runnable_families() {
  namespace core = clstream::core;
  std::vector<RunnableFamily> found;
  for (const core::Family* family : core::families()) {
    if (family->runs_on(core::default_device().hardware()))
      found.push_back({family->name, std::filesystem::path(family->file).filename(), family->adds_atomically,
                       family->specialist != nullptr ? family->specialist->name : ""});
  }
  return found;
}
