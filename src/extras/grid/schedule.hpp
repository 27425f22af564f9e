// The order in which a list's tasks are served: by the kernel that they need, and then by their place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grid/kernels/records.h"

namespace clstream::grid {

// Runs whose tasks have one method and degree.
struct Batch {
  int method, degree;
  int first_run, end_run;
};

class Schedule {
public:
  void reserve(size_t tasks) { entries_.reserve(tasks); }
  // Tasks are numbered as they are added.
  void add(const Sphere& sphere, int method, int degree);
  // Fills `runs` and `batches`, and returns the tasks' numbers in order.
  std::vector<int> finish(std::span<const Level> levels);

  // Cuts a batch into parts of at most so many tasks, as far as whole runs allow.
  [[nodiscard]] std::vector<Batch> cut(const Batch& batch, size_t most_tasks) const;
  [[nodiscard]] int first_task(const Batch& batch) const { return runs[batch.first_run].first_task; }
  [[nodiscard]] int task_count(const Batch& batch) const { return runs[batch.end_run].first_task - first_task(batch); }
  [[nodiscard]] long tile_count(const Batch& batch) const {
    return runs[batch.end_run].first_tile - runs[batch.first_run].first_tile;
  }

  std::vector<Run> runs;  // and one more, which ends the last
  std::vector<Batch> batches;

  static constexpr int most_levels = 256;

private:
  // Later members count for more in the order.
  struct Key {
    uint64_t x : 14, y : 14, z : 14, mask : 6, level : 8, degree : 6, method : 2;
  };
  struct Entry {
    Key key;
    int task;
    float radius;
  };

  void sort();
  [[nodiscard]] static Run run_of(std::span<const Entry> entries, const Level& level);

  std::vector<Entry> entries_;
};

}  // namespace clstream::grid
