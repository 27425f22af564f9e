// The part `grid`: the four grid_cpu_*_task_list of a CP2K, in front of its own.
#include <chrono>
#include <mutex>

#include "entry.hpp"
#include "preload/grid_choice.hpp"
#include "preload/job.hpp"
#include "preload/twin_list.hpp"

namespace clstream::preload {
namespace {

using Buffer = clstream_cp2k_buffer;

void collocate_with_ours(TwinList* list, int func, int level_count, const Buffer* density, Buffer* const* grids) {
  list->ours().collocate(func, level_count, density, grids);
}

void integrate_with_ours(TwinList* list, bool tau, int /*atom_count*/, int level_count, const Buffer* density,
                         const Buffer* const* grids, Buffer* blocks, double* forces, double* virial) {
  list->ours().integrate(tau, level_count, density, grids, blocks, forces, virial);
}

// Unless it serves, it passes each call on untouched, and the lists are CP2K's own.
class GridPart {
public:
  explicit GridPart(const void* caller)
      : cp2k_(caller), serves_(job().grid == Mode::forced || (job().grid != Mode::off && cp2k_.is_known())) {
    if (serves_ || job().grid == Mode::off) return;
    const std::string name = cp2k_.version.empty() ? "this program's version" : fmt::format("\"{}\"", cp2k_.version);
    job().report_failure(tally_, "GRID", fmt::format("{} is unknown to clstream (--offload=grid forces it)", name),
                         true);
  }

  void create(const Words& words) {
    if (!serves_) return pass_on(cp2k_.create, words);
    TwinList*& list = *std::bit_cast<TwinList**>(words[TwinList::result_argument]);
    delete std::exchange(list, nullptr);
    list = new TwinList(cp2k_, words);
  }

  void free(const Words& words) const {
    serves_ ? delete std::bit_cast<TwinList*>(words[0]) : pass_on(cp2k_.free, words);
  }

  void collocate(const Words& words) {
    const bool is_plain = static_cast<int>(words[1]) == CLSTREAM_GRID_AB;
    serve(cp2k_.collocate, words, is_plain, [&] { with_arguments<5>(words, collocate_with_ours); });
  }

  void integrate(const Words& words) {
    serve(cp2k_.integrate, words, false, [&] { with_arguments<9>(words, integrate_with_ours); });
  }

private:
  void serve(void* theirs, Words words, bool is_plain_collocation, const std::function<void()>& ours) {
    if (!serves_) return pass_on(theirs, words);
    TwinList& list = *std::bit_cast<TwinList*>(words[0]);
    const std::lock_guard lock(mutex_);
    const GridCall call{list.task_count(), is_plain_collocation};
    if (call.task_count > 0 && try_device(call, ours)) return;
    list.drop_ours();
    words[0] = list.theirs();
    timed(call, false, [&] { pass_on(theirs, words); });
  }

  // CP2K's code overwrites whatever a failed call has left.
  bool try_device(GridCall call, const std::function<void()>& ours) try {
    std::optional<Reason> objection = has_failed_ ? std::optional(Reason::failure) : std::nullopt;
    if (!objection && job().grid != Mode::forced) objection = choice_.objection_to(call);
    if (objection) return tally_.count_kept(*objection), false;
    timed(call, true, ours);
    job().count_offloaded(tally_);
    return true;
  } catch (const std::exception& error) {
    has_failed_ = true;
    tally_.count_kept(Reason::failure);
    job().report_failure(tally_, "GRID", error.what(), !has_usable_device());
    return false;
  }

  void timed(GridCall call, bool on_device, const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (call.task_count > 0) choice_.learn(call, on_device, time.count());
  }

  const Cp2kHost cp2k_;
  const bool serves_;
  Tally& tally_ = job().ledger.grid;
  std::mutex mutex_;
  GridChoice choice_{[] { return device_info().is_gpu == 0; }};
  bool has_failed_ = false;
};

// Never destroyed, since CP2K may free its lists at exit.
GridPart& grid_part(const void* caller) {
  static auto* const part = new GridPart(caller);
  return *part;
}

}  // namespace
}  // namespace clstream::preload

using clstream::preload::Word;

// The arguments are read as words, so that they reach a CP2K of unknown signatures whole.
#define DEFINE_GRID_ENTRY(verb)                                                                      \
  extern "C" void grid_cpu_##verb##_task_list(Word first, ...) {                                     \
    va_list rest;                                                                                    \
    va_start(rest, first);                                                                           \
    const auto words = clstream::preload::read_words(first, rest);                                   \
    va_end(rest);                                                                                    \
    const void* const caller = __builtin_return_address(0);                                          \
    clstream::extras::or_abort(__func__, [&] { clstream::preload::grid_part(caller).verb(words); }); \
  }

DEFINE_GRID_ENTRY(create)
DEFINE_GRID_ENTRY(free)
DEFINE_GRID_ENTRY(collocate)
DEFINE_GRID_ENTRY(integrate)
