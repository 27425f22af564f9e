#include "preload/twin_list.hpp"

namespace clstream::core::grid {
namespace {

Cp2kArguments decoded(const Words& words) {
  return with_arguments<TwinList::result_argument>(words, [](auto... each) { return Cp2kArguments{each...}; });
}

// Of the arrays, in the order of the arguments.
std::vector<size_t> array_bytes(const Cp2kArguments& a) {
  const size_t tasks = a.task_count;
  const size_t levels = a.level_count;
  const size_t atoms = a.atom_count;
  std::vector bytes{a.block_count * sizeof(int), 3 * atoms * sizeof(double), atoms * sizeof(int),
                    a.kind_count * sizeof(void*)};
  bytes.insert(bytes.end(), 9, tasks * sizeof(int));
  bytes.insert(bytes.end(), {tasks * sizeof(double), 3 * tasks * sizeof(double)});
  bytes.insert(bytes.end(), 4, 3 * levels * sizeof(int));
  bytes.insert(bytes.end(), 2, 9 * levels * sizeof(double));
  return bytes;
}

}  // namespace

// An empty list has null arrays, and is CP2K's to serve.
TwinList::TwinList(const Cp2kGrid& cp2k, const Words& arguments)
    : cp2k_(cp2k), arguments_(arguments), task_count_(decoded(arguments).task_count) {
  if (task_count_ == 0) {
    theirs();
    return;
  }
  const std::vector<size_t> sizes = array_bytes(decoded(arguments));
  Word* array = &arguments_[result_argument - sizes.size()];
  for (const size_t bytes : sizes) {
    const auto* const given = std::bit_cast<const std::byte*>(*array);
    *array++ = std::bit_cast<Word>(arrays_.emplace_back(given, given + bytes).data());
  }
}

TwinList::~TwinList() {
  if (theirs_ != 0) pass_on(cp2k_.free, {theirs_});
}

const Cp2kList& TwinList::ours() { return ours_ ? *ours_ : ours_.emplace(decoded(arguments_)); }

Word TwinList::theirs() {
  arguments_[result_argument] = std::bit_cast<Word>(&theirs_);
  if (theirs_ == 0) pass_on(cp2k_.create, arguments_);
  return theirs_;
}

}  // namespace clstream::core::grid
