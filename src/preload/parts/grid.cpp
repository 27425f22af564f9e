// The part `grid`: the four grid_cpu_*_task_list of a CP2K, in front of its own.
#include <cmath>
#include <numeric>
#include <thread>

#include "api/boundary.hpp"
#include "offload/offer.hpp"
#include "preload/head_start.hpp"
#include "preload/next_symbol.hpp"
#include "preload/parts.hpp"
#include "preload/twin_list.hpp"

namespace clstream::core {

Part grid_part{.name = "grid", .calls = "GRID calls", .usual_kernels = grid::usual_preparations};

namespace grid {
namespace {

constexpr int ample_tasks = 20'000;  // about those of a few molecules
constexpr int tasks_worth_a_rehearsal = 8'000;
constexpr int least_scf_steps = 10;

using HostBuffer = clstream_cp2k_buffer;

Result result_in(const HostBuffer* buffer, size_t count) {
  const size_t bytes = std::min(buffer->bytes, count * sizeof(double));
  return {{buffer->host, bytes, bytes, 1}};
}

// The arguments of the two calls, in their order.
struct Collocation {
  static constexpr size_t argument_count = 5;
  static constexpr auto theirs = &Cp2kGrid::collocate;
  static constexpr const char* kind = "GRID collocation";
  TwinList* list;
  int func, level_count;
  const HostBuffer* density;
  HostBuffer* const* grids;

  [[nodiscard]] int function() const { return func; }
  [[nodiscard]] static int derivatives() { return 0; }
  void serve_with(const Cp2kList& ours) const { ours.collocate(func, level_count, density, grids); }
  [[nodiscard]] std::vector<Result> results() const {
    std::vector<Result> all;
    for (const size_t points : list->point_counts()) all.push_back(result_in(grids[all.size()], points));
    return all;
  }
};

struct Integration {
  static constexpr size_t argument_count = 9;
  static constexpr auto theirs = &Cp2kGrid::integrate;
  static constexpr const char* kind = "GRID integration";
  TwinList* list;
  bool tau;
  int atom_count, level_count;
  const HostBuffer* density;
  const HostBuffer* const* grids;
  HostBuffer* blocks;
  double *forces, *virial;

  [[nodiscard]] int function() const { return tau ? CLSTREAM_GRID_DADB : CLSTREAM_GRID_AB; }
  [[nodiscard]] int derivatives() const { return virial != nullptr ? 2 : (forces != nullptr ? 1 : 0); }
  void serve_with(const Cp2kList& ours) const {
    ours.integrate(tau, level_count, density, grids, blocks, forces, virial);
  }
  // CP2K's own check, too, allows the derivatives more.
  [[nodiscard]] std::vector<Result> results() const {
    std::vector all{result_in(blocks, blocks->bytes)};
    for (const auto& [values, rows] : {std::pair(forces, atom_count), std::pair(virial, 3)}) {
      const size_t bytes = 3 * sizeof(double);
      if (values != nullptr)
        all.push_back({.rows = {values, bytes, bytes, static_cast<size_t>(rows)}, .tolerance = 1e-8});
    }
    return all;
  }
};

template <class Call>
Demand demand_of(const Call& call) {
  constexpr double device_latency = 3e-4;
  constexpr double points_per_second = 5e9;  // on the bus
  const auto tasks = static_cast<unsigned>(call.list->task_count());
  const std::vector<size_t> points = call.list->point_counts();
  return {.kind = Call::kind,
          .size_class = {static_cast<int>(std::bit_width(tasks)), call.function(), call.derivatives()},
          .work = static_cast<double>(tasks),
          .least_seconds = device_latency + std::accumulate(points.begin(), points.end(), 0.0) / points_per_second,
          .repeats = least_scf_steps,
          .is_ample = tasks >= ample_tasks};
}

// A call also has work that no task brings, such as clearing the grids. Of two runs on the host the faster counts. A
// device is given the benefit of the doubt, since its first run includes the allocations.
double rehearse(const TwinList& list, int runs, const std::function<void(TwinList&)>& serve) {
  const auto seconds_for = [&](TwinList& tasks) {
    double least = INFINITY;
    for (int run = 0; run < runs; ++run) least = std::min(least, seconds_of([&] { serve(tasks); }));
    return least;
  };
  TwinList bare(list, list.sample_of_tasks(0));
  TwinList sample(list, list.sample_of_tasks(1.0 / 64));
  const double without_tasks = seconds_for(bare);
  return without_tasks + std::max(seconds_for(sample) - without_tasks, 0.0) * list.task_count() / sample.task_count();
}

// Unless it serves, it passes each call on untouched, and the lists are CP2K's own.
class GridCalls {
public:
  explicit GridCalls(const Caught& caught) : cp2k_(caught), serves_(may_serve_cp2k(grid_part, caught)) {}

  void create(const Words& words) const {
    if (!serves_) return pass_on(cp2k_.create, words);
    TwinList*& list = *std::bit_cast<TwinList**>(words[TwinList::result_argument]);
    delete std::exchange(list, nullptr);
    list = new TwinList(cp2k_, words);
  }

  void free(const Words& words) const {
    serves_ ? delete std::bit_cast<TwinList*>(words[0]) : pass_on(cp2k_.free, words);
  }

  // Each call overwrites its results, and with them whatever a rehearsal or a failure has left.
  template <class Call>
  void serve(const Words& words) const {
    if (!serves_) {
      const double seconds = seconds_of([&] { pass_on(cp2k_.*Call::theirs, words); });
      if (grid_part.mode == Mode::estimate) count_kept(grid_part, Reason::estimate, seconds);
      return;
    }
    const Call call = with_arguments<Call::argument_count>(words, [](auto... each) { return Call{each...}; });
    TwinList& list = *call.list;
    const std::lock_guard lock(list.mutex);
    const auto with_theirs = [&](TwinList& tasks) {
      Words changed = words;
      changed[0] = tasks.theirs();
      pass_on(cp2k_.*Call::theirs, changed);
    };
    const auto with_ours = [&](TwinList& tasks) { call.serve_with(tasks.ours()); };
    if (list.task_count() == 0) return with_theirs(list);
    Request request{demand_of(call),
                    [&](Device&) { return list.ours().preparation(call.function(), call.derivatives()); }};
    if (list.task_count() >= tasks_worth_a_rehearsal)
      request.rehearse = [&](Device* device) {
        return device ? rehearse(list, 1, with_ours) : rehearse(list, 2, with_theirs);
      };
    offer(grid_part,
          {request, [&] { with_theirs(list); }, [&](Device&) { with_ours(list); }, [&] { return call.results(); }});
  }

private:
  const Cp2kGrid cp2k_;
  const bool serves_;
};

// Never destroyed, since CP2K may free its lists at exit.
const GridCalls& grid_calls(const Caught& caught) {
  static const auto* const calls = new GridCalls(caught);
  return *calls;
}

template <void (GridCalls::*verb)(const Words&) const>
void handle(const Caught& caught, const Words& words) {
  or_abort("CP2K's GRID", [&] { (grid_calls(caught).*verb)(words); });
}

// Only a DFT job builds this matrix, and each of its SCF steps then spends about as long in GRID. So if the first build
// takes long, the driver starts now, and is there for the first step.
void watch_core_hamiltonian(const Caught& caught, const Words& words) {
  static std::atomic<int> builds_begun = 0;
  static std::atomic<bool> has_one_ended = false;
  const auto start_if_it_lasts = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    if (!has_one_ended) start_device_early();
  };
  if (builds_begun++ == 0 && grid_part.mode == Mode::where_it_gains && is_checked_cp2k(caught)) {
    after_start(build_own_share_of_kernels);
    guarded("", [&] { start_thread(start_if_it_lasts); });
  }
  pass_on(next_of(caught), words);
  has_one_ended = true;
}

}  // namespace
}  // namespace grid

HANDLER(grid_cpu_create_task_list) = with_words<grid::handle<&grid::GridCalls::create>>;
HANDLER(grid_cpu_free_task_list) = with_words<grid::handle<&grid::GridCalls::free>>;
HANDLER(grid_cpu_collocate_task_list) = with_words<grid::handle<&grid::GridCalls::serve<grid::Collocation>>>;
HANDLER(grid_cpu_integrate_task_list) = with_words<grid::handle<&grid::GridCalls::serve<grid::Integration>>>;
HANDLER(__qs_core_hamiltonian_MOD_build_core_hamiltonian_matrix) = with_words<grid::watch_core_hamiltonian>;

}  // namespace clstream::core
