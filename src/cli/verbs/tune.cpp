// clstream tune: walks from the present parameters to better neighbours, for as long as the budget lasts.
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <set>

#include "base/settings.hpp"
#include "cli/measure/bench_case.hpp"
#include "cli/verbs/verbs.hpp"
#include "ops/batch/choice.hpp"
#include "ops/batch/tuning.hpp"
#include "runtime/stream_pool.hpp"

namespace clstream::cli {
namespace {

constexpr int dbcsr_transposes_up_to = 80;

class Progress {
public:
  explicit Progress(double budget) : budget_(budget) {}

  [[nodiscard]] double spent() const { return watch_.seconds() / budget_; }
  void show(const std::string& status) const {
    constexpr int width = 30;
    const int filled = std::min(static_cast<int>(spent() * width), width);
    if (isatty(STDERR_FILENO) != 0)
      fmt::print(stderr, "\r[{:#<{}}{:<{}}] {}\033[K", "", filled, "", width - filled, status);
  }
  static void clear() {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K");
  }

private:
  Stopwatch watch_;
  double budget_;
};

// One shape's workload on the device, on which any kernel can be tried.
class Workbench {
public:
  Workbench(Device& device, const Variant& variant, const Description& description)
      : stream_(*default_stream(device)), workload_(description), transposed_(variant.b_transposed) {
    std::vector<clstream_offsets> entries;
    entries.reserve(workload_.tasks.size());
    for (const clstream_task& task : workload_.tasks) entries.push_back({task.a, task.b, task.c});
    products_ = Products::of_copies(stream_, variant.type, variant.shape, transposed_, workload_.a, workload_.b,
                                    workload_.c, entries);
    records_ = products_.records;
  }

  bool is_right(const BatchKernel& kernel) {
    write_now(stream_, products_.c.region, workload_.c.data(), workload_.c.size());
    queue(kernel);
    return workload_.is_solved_by(to_host<std::byte>(stream_, products_.c.region, workload_.c.size()), transposed_);
  }

  double gflops(const BatchKernel& kernel) {
    const auto run = [&] { queue(kernel); };
    return 1e-9 * workload_.flops() / seconds_per_run(0.01, run, [&] { stream_.sync(); });
  }

  // The two alternate. A gain exceeds the noise if the challenger wins nearly every round, and by a margin.
  bool beats(const BatchKernel& challenger, const BatchKernel& holder) {
    constexpr int rounds = 9;
    constexpr double least_gain = 1.02;
    queue(challenger);  // a first launch may compile
    std::vector<double> gains;
    while (gains.size() < rounds) {
      gains.push_back(gflops(challenger) / gflops(holder));
      if (std::ranges::count_if(gains, [](double gain) { return gain <= 1; }) > 1) return false;
    }
    return median(gains) > least_gain;
  }

private:
  void queue(const BatchKernel& kernel) {
    products_.records = records_;  // a launch may have regrouped them
    kernel.launch(stream_, products_);
  }

  Stream& stream_;
  Workload workload_;
  bool transposed_;
  Products products_;
  Array records_;
};

// Large steps come first. The tile of a CPU kernel trades one side for the other, so pairs move too.
std::deque<Tiling> neighbours(const Family& family, const Tiling& centre) {
  std::deque<Tiling> found;
  for (const auto step : {+[](int v) { return 2 * v; }, +[](int v) { return v / 2; }, +[](int v) { return v + 1; },
                          +[](int v) { return v - 1; }}) {
    for (const Knob& knob : family.knobs) {
      Tiling& next = found.emplace_back(centre);
      next.*knob.field = std::clamp(step(centre.*knob.field), knob.least, knob.most);
      if (knob.field != &Tiling::tile_m) continue;
      Tiling& traded = found.emplace_back(next);
      traded.tile_n = std::clamp(centre.tile_m * centre.tile_n / traded.tile_m, 1, 8);
    }
  }
  return found;
}

std::string describe(const Family& family, const Tiling& tiling) {
  std::string text;
  for (const Knob& knob : family.knobs) text += fmt::format(" {}={}", knob.name, tiling.*knob.field);
  return text;
}

class Tuner {
public:
  Tuner(const TuneOptions& options, std::filesystem::path file)
      : options_(options), file_(std::move(file)), progress_(options.budget) {
    if (exists(file_)) earlier_ = read_tunings(file_, device_.hardware());
  }

  // Until this share of the whole budget is spent.
  void tune(Shape shape, double until) {
    const bool transposed = !options_.b_untransposed && std::max(shape.n, shape.k) <= dbcsr_transposes_up_to;
    const Variant variant{element_type(options_.type), true, shape, transposed};
    const Family& family = family_of_kernel(device_, family_for(device_, variant.type, shape), variant);
    Workbench workbench(device_, variant, {"stack", options_.order, shape.name(), options_.type, options_.count});
    const BatchKernel by_rule(device_, family, variant, family.rule(device_.hardware(), variant));
    if (!workbench.is_right(by_rule))
      fail(CLSTREAM_INTERNAL_ERROR, "the built-in kernel for {} is wrong", shape.name());
    const auto stored = earlier_.find({family.name, variant});
    const BatchKernel start =
        stored != earlier_.end() ? BatchKernel(device_, family, variant, stored->second) : by_rule;
    const BatchKernel best = climb(workbench, start, until);
    std::vector<double> rule_rates;
    std::vector<double> best_rates;
    for (int round = 0; round < 5; ++round) {
      rule_rates.push_back(workbench.gflops(by_rule));
      best_rates.push_back(best.tiling == by_rule.tiling ? rule_rates.back() : workbench.gflops(best));
    }
    Progress::clear();
    fmt::print("{:<12} rule {:9.1f}  tuned {:9.1f} GFLOP/s {}\n", shape.name(), median(rule_rates), median(best_rates),
               best.tiling == by_rule.tiling ? " the rule stands" : describe(family, best.tiling));
    std::fflush(stdout);
  }

private:
  BatchKernel climb(Workbench& workbench, BatchKernel best, double until) {
    const Family& family = *best.family;
    std::set<Tiling> tried{best.tiling};
    for (auto queue = neighbours(family, best.tiling); !queue.empty() && progress_.spent() < until;) {
      const Tiling next = queue.front();
      queue.pop_front();
      if (!tried.insert(next).second || family.objection_to(device_.hardware(), best.variant, next) != nullptr)
        continue;
      progress_.show(best.variant.shape.name() + describe(family, next));
      if (const auto better = challenge(workbench, best, next)) {
        best = *better;
        // At once, so that an interruption loses nothing.
        store_tuning(file_, device_.hardware(), family, best.variant, best.tiling);
        queue = neighbours(family, best.tiling);
      }
    }
    return best;
  }

  std::optional<BatchKernel> challenge(Workbench& workbench, const BatchKernel& holder, const Tiling& tiling) {
    try {
      const BatchKernel kernel(device_, *holder.family, holder.variant, tiling);
      if (workbench.beats(kernel, holder) && workbench.is_right(kernel)) return kernel;
    } catch (const std::exception&) {
      if (device_.is_lost()) throw;  // else it did not build, or does not fit the device
    }
    return std::nullopt;
  }

  const TuneOptions& options_;
  std::filesystem::path file_;
  Device& device_ = default_device();
  Progress progress_;
  Tunings earlier_;
};

}  // namespace

int tune(const TuneOptions& options) {
  const auto shapes = options.shapes_or_usual();
  std::filesystem::path file =
      options.output.empty() ? settings().tuning : absolute(std::filesystem::path(options.output));
  if (file.empty()) file = std::filesystem::absolute("clstream-tuning.json");
  require(access(file.parent_path().c_str(), W_OK) == 0, "cannot write to the folder of {}", file.string());
  Tuner tuner(options, file);
  for (size_t i = 0; i < shapes.size(); ++i)
    tuner.tune(shapes[i], static_cast<double>(i + 1) / static_cast<double>(shapes.size()));
  if (exists(file)) {
    fmt::print("To use the results: export CLSTREAM_TUNING={}\n", file.string());
  } else {
    fmt::print("Nothing beat the rule, so there is no file to load.\n");
  }
  return 0;
}

}  // namespace clstream::cli
