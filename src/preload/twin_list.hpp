// A task list that either CP2K's code or ours may serve. Each one's version is built when it is first needed.
#pragma once

#include <optional>

#include "offload/grid/cp2k_list.hpp"
#include "preload/cp2k_host.hpp"
#include "preload/raw_arguments.hpp"

namespace clstream::core::grid {

// CP2K's own functions.
struct Cp2kGrid {
  explicit Cp2kGrid(const Caught& caught)
      : create(entry_of_cp2k(caught, "grid_cpu_create_task_list")),
        free(entry_of_cp2k(caught, "grid_cpu_free_task_list")),
        collocate(entry_of_cp2k(caught, "grid_cpu_collocate_task_list")),
        integrate(entry_of_cp2k(caught, "grid_cpu_integrate_task_list")) {}

  void *create, *free, *collocate, *integrate;
};

class TwinList {
public:
  // Copies the arrays among the arguments of `create`, which are temporaries.
  TwinList(const Cp2kGrid& cp2k, const Words& arguments);
  // Of its tasks, only those with these numbers.
  TwinList(const TwinList& whole, const std::vector<int>& tasks);
  TwinList(const TwinList&) = delete;
  TwinList& operator=(const TwinList&) = delete;
  ~TwinList();

  [[nodiscard]] int task_count() const { return task_count_; }
  // At each level.
  [[nodiscard]] std::vector<size_t> point_counts() const;
  // Their level's first, and runs of others that make about that fraction of all.
  [[nodiscard]] std::vector<int> sample_of_tasks(double fraction) const;

  const Cp2kList& ours();
  Word theirs();

  std::mutex mutex;  // held for a call
  // The last argument of `create`, which points to the list.
  static constexpr size_t result_argument = 27;

private:
  const Cp2kGrid& cp2k_;
  Words arguments_;
  int task_count_;
  std::vector<std::vector<std::byte>> arrays_;
  std::optional<Cp2kList> ours_;
  Word theirs_ = 0;
};

}  // namespace clstream::core::grid
