// A task list that either CP2K's code or ours may serve. Each one's version is built when it is first needed.
#pragma once

#include <optional>

#include "grid/cp2k_list.hpp"
#include "preload/cp2k_host.hpp"
#include "preload/raw_arguments.hpp"

namespace clstream::preload {

class TwinList {
public:
  // Copies the arrays among the arguments of `create`, which are temporaries.
  TwinList(const Cp2kHost& cp2k, const Words& arguments);
  TwinList(const TwinList&) = delete;
  TwinList& operator=(const TwinList&) = delete;
  ~TwinList();

  [[nodiscard]] int task_count() const { return task_count_; }
  const grid::Cp2kList& ours();
  void drop_ours() { ours_.reset(); }
  Word theirs();

  // The last argument of `create`, which points to the list.
  static constexpr size_t result_argument = 27;

private:
  const Cp2kHost& cp2k_;
  Words arguments_;
  int task_count_;
  std::vector<std::vector<std::byte>> arrays_;
  std::optional<grid::Cp2kList> ours_;
  Word theirs_ = 0;
};

}  // namespace clstream::preload
