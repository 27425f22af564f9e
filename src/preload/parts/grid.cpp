// The part `grid`: the four grid_cpu_*_task_list of a CP2K, in front of its own.
#include "api/boundary.hpp"
#include "offload/offer.hpp"
#include "preload/parts.hpp"
#include "preload/twin_list.hpp"

namespace clstream::core {

Part grid_part{"grid", "GRID", "GRID calls", "no call came (it takes a CP2K with a shared libcp2k and no GPU support)"};

namespace grid {
namespace {

// Whose GRID functions have the arguments and the formulas that we know.
constexpr std::array checked_releases{"2024.2", "2024.3", "2025.1", "2025.2", "2026.1", "2026.2"};
constexpr int ample_tasks = 20'000;  // about those of a few molecules

using HostBuffer = clstream_cp2k_buffer;

void collocate_with_ours(TwinList* list, int func, int level_count, const HostBuffer* density,
                         HostBuffer* const* grids) {
  list->ours().collocate(func, level_count, density, grids);
}

void integrate_with_ours(TwinList* list, bool tau, int /*atom_count*/, int level_count, const HostBuffer* density,
                         const HostBuffer* const* grids, HostBuffer* blocks, double* forces, double* virial) {
  list->ours().integrate(tau, level_count, density, grids, blocks, forces, virial);
}

// Unless it serves, it passes each call on untouched, and the lists are CP2K's own.
class GridCalls {
public:
  explicit GridCalls(const Caught& caught)
      : cp2k_(caught), serves_(may_serve_cp2k(grid_part, caught, checked_releases)) {}

  void create(const Words& words) const {
    if (!serves_) return pass_on(cp2k_.create, words);
    TwinList*& list = *std::bit_cast<TwinList**>(words[TwinList::result_argument]);
    delete std::exchange(list, nullptr);
    list = new TwinList(cp2k_, words);
  }

  void free(const Words& words) const {
    serves_ ? delete std::bit_cast<TwinList*>(words[0]) : pass_on(cp2k_.free, words);
  }

  // Every run makes plain collocations, so they decide for all other calls.
  void collocate(const Words& words) const {
    const bool is_plain = static_cast<int>(words[1]) == CLSTREAM_GRID_AB;
    serve(cp2k_.collocate, words, is_plain, [&](Device&) { with_arguments<5>(words, collocate_with_ours); });
  }

  void integrate(const Words& words) const {
    serve(cp2k_.integrate, words, false, [&](Device&) { with_arguments<9>(words, integrate_with_ours); });
  }

private:
  // CP2K's code overwrites whatever a failed call has left.
  void serve(void* theirs, Words words, bool is_typical, const std::function<void(Device&)>& ours) const {
    if (!serves_) return pass_on(theirs, words);
    TwinList& list = *std::bit_cast<TwinList*>(words[0]);
    const std::lock_guard lock(list.mutex);
    const auto on_host = [&] {
      list.drop_ours();
      words[0] = list.theirs();
      pass_on(theirs, words);
    };
    const auto tasks = static_cast<unsigned>(list.task_count());
    if (tasks == 0) return on_host();
    const Demand demand{.kind = "GRID",
                        .size_class = {static_cast<int>(std::bit_width(tasks))},
                        .work = static_cast<double>(tasks),
                        .is_ample = tasks >= ample_tasks,
                        .is_typical = is_typical};
    offer(grid_part, {demand, on_host, ours});
  }

  const Cp2kGrid cp2k_;
  const bool serves_;
};

// Never destroyed, since CP2K may free its lists at exit.
const GridCalls& grid_calls(const Caught& caught) {
  static const auto* const calls = new GridCalls(caught);
  return *calls;
}

// The arguments are read as words, so that they reach a CP2K of unknown signatures whole.
template <void (GridCalls::*verb)(const Words&) const>
void handle(const Caught* caught, ...) {
  va_list arguments;
  va_start(arguments, caught);
  const Words words = read_words(arguments);
  va_end(arguments);
  or_abort("CP2K's GRID", [&] { (grid_calls(*caught).*verb)(words); });
}

}  // namespace
}  // namespace grid

HANDLER(grid_cpu_create_task_list) = grid::handle<&grid::GridCalls::create>;
HANDLER(grid_cpu_free_task_list) = grid::handle<&grid::GridCalls::free>;
HANDLER(grid_cpu_collocate_task_list) = grid::handle<&grid::GridCalls::collocate>;
HANDLER(grid_cpu_integrate_task_list) = grid::handle<&grid::GridCalls::integrate>;

}  // namespace clstream::core
