#include "preload/twin_list.hpp"

#include <cmath>
#include <set>

namespace clstream::core::grid {
namespace {

Cp2kArguments decoded(const Words& words) {
  return with_arguments<TwinList::result_argument>(words, [](auto... each) { return Cp2kArguments{each...}; });
}

constexpr size_t first_array_of_tasks = 4, arrays_of_tasks = 11;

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

TwinList::TwinList(const TwinList& whole, const std::vector<int>& tasks)
    : cp2k_(whole.cp2k_), arguments_(whole.arguments_), task_count_(static_cast<int>(tasks.size())) {
  arguments_[1] = tasks.size();
  for (size_t i = first_array_of_tasks; i < first_array_of_tasks + arrays_of_tasks; ++i) {
    const std::vector<std::byte>& all = whole.arrays_[i];
    const size_t bytes = all.size() / whole.task_count_;
    std::vector<std::byte>& chosen = arrays_.emplace_back();
    for (const int task : tasks) chosen.insert(chosen.end(), &all[task * bytes], &all[task * bytes] + bytes);
    arguments_[result_argument - whole.arrays_.size() + i] = std::bit_cast<Word>(chosen.data());
  }
}

std::vector<size_t> TwinList::point_counts() const {
  const Cp2kArguments a = decoded(arguments_);
  std::vector<size_t> counts;
  for (const int* size = a.size; size < a.size + ptrdiff_t{3} * a.level_count; size += 3)
    counts.push_back(size_t{1} * size[0] * size[1] * size[2]);
  return counts;
}

// Neighbours share work, so they are taken together.
std::vector<int> TwinList::sample_of_tasks(double fraction) const {
  constexpr int run = 16;
  constexpr double golden_ratio = 0.618033988749895;  // which no pattern in the list keeps step with
  const int* const level = decoded(arguments_).level;
  std::vector<int> tasks;
  std::set<int> levels;
  for (int task = 0; task < task_count_; ++task) {
    const int run_number = task / run + 1;
    if (levels.insert(level[task]).second || std::fmod(run_number * golden_ratio, 1) < fraction) tasks.push_back(task);
  }
  return tasks;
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
