// clstream bench: checks and times the cases that the ops make of the request.
#include <cmath>

#include "cli/measure/ceilings.hpp"
#include "cli/measure/trial.hpp"
#include "cli/verbs/bench_table.hpp"
#include "cli/verbs/verbs.hpp"
#include "ops/batch/choice.hpp"

namespace clstream::cli {
namespace {

// One side of a comparison. A failure is its result, and it sits out from then on.
class Contender {
public:
  explicit Contender(const std::function<Trial()>& prepare) {
    attempt([&] { trial_ = prepare(); });
  }

  void check() {
    attempt([&] { require(trial_.is_right(), "WRONG RESULT"); });
  }
  void time(double budget) {
    attempt([&] { times_.push_back(trial_.seconds(budget)); });
  }
  [[nodiscard]] bool has_failed() const { return !failure_.empty(); }
  [[nodiscard]] double seconds() const { return median(times_); }

  [[nodiscard]] Json figures(const BenchCase& work) const {
    if (has_failed()) return {{"failure", failure_}};
    Json json{{"microseconds", 1e6 * seconds()}};
    if (work.flops > 0) json["gflops"] = 1e-9 * work.flops / seconds();
    if (work.bytes > 0) json["gigabytes_per_second"] = 1e-9 * work.bytes / seconds();
    return json;
  }

private:
  // Sizes that cannot be made are logic errors, which end the command.
  void attempt(const std::function<void()>& step) try {
    if (!has_failed()) step();
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
  }

  Trial trial_;
  std::vector<double> times_;
  std::string failure_;
};

// Checks before and after, because a library may switch kernels once a shape is hot. Rounds alternate between the
// libraries, so that a busy machine slows both alike.
void time_in_turns(std::vector<Contender>& contenders, double seconds) {
  constexpr int rounds = 7;
  std::ranges::for_each(contenders, &Contender::check);
  for (int round = 0; round < rounds; ++round) {
    for (Contender& contender : contenders) contender.time(seconds / rounds);
  }
  std::ranges::for_each(contenders, &Contender::check);
}

// NaN, unless every result has that figure.
double geometric_mean(const std::vector<Json>& results, const char* key) {
  double logarithms = 0;
  for (const Json& result : results) logarithms += std::log(result.value(key, std::nan("")));
  return std::exp(logarithms / static_cast<double>(results.size()));
}

class Bench {
public:
  explicit Bench(const BenchOptions& options) : options_(options) {
    if (!options.against.empty()) peer_.emplace(options.against).load();
    if (options.ranks > 0) crowd_.emplace(options.ranks);
  }

  Json heading() {
    const Hardware& hardware = default_device().hardware();
    Json document{{"version", clstream_version()},
                  {"device", hardware.name},
                  {"platform", hardware.platform},
                  {"driver", hardware.driver},
                  {"type", type_.name()},
                  {"family", family_for(default_device(), type_).name},
                  {"count", options_.count},
                  {"ceilings",
                   {{"launch_microseconds", 1e6 * ceilings_.launch_seconds()},
                    {"memory_gigabytes_per_second", 1e-9 * ceilings_.bytes_per_second(1e12)},
                    {"gflops", 1e-9 * ceilings_.flops_per_second()}}},
                  {"results", Json::array()},
                  {"geomeans", Json::array()}};
    if (peer_) document["against"] = options_.against;
    if (crowd_) document.update({{"ranks", options_.ranks}, {"start_seconds", crowd_->start_seconds()}});
    return document;
  }

  Json measure(const Op& op, const Description& what) {
    BenchCase ours;
    std::vector<Contender> contenders;
    contenders.emplace_back([&] { return our_trial(ours = op.make(our_backend(), what)); });
    if (peer_ && op.has_peers) contenders.emplace_back([&] { return peer_->prepare(what); });
    if (crowd_) contenders.emplace_back([&] { return crowd_->prepare(what); });
    if (what.rival != nullptr) {
      const Description rival{what.rival, what.order, what.sizes, what.type, what.count};
      contenders.emplace_back([&] { return our_trial(op.make(our_backend(), rival)); });
    }
    time_in_turns(contenders, options_.seconds);
    return result_of(what, ours, contenders);
  }

private:
  Json result_of(const Description& what, const BenchCase& work, const std::vector<Contender>& contenders) {
    const Contender& ours = contenders.front();
    Json result{{"operation", what.operation}};
    if (what.order != "-") result["order"] = what.order;
    if (what.sizes != "-") result["sizes"] = what.sizes;
    result.update(ours.figures(work));
    if (work.has_bound && !ours.has_failed()) {
      const Bound bound = ceilings_.bound_for(work.flops, work.bytes);
      result.update({{"bound", bound.name}, {"share_of_bound", bound.seconds / ours.seconds()}});
    }
    if (contenders.size() == 1) return result;
    const Contender& other = contenders.back();
    result["peer"] = other.figures(work);
    if (!ours.has_failed() && !other.has_failed()) result["ratio"] = other.seconds() / ours.seconds();
    return result;
  }

  const BenchOptions& options_;
  ElementType type_ = element_type(options_.type);
  Ceilings ceilings_{default_device(), type_};
  std::optional<Peer> peer_;
  std::optional<Crowd> crowd_;
};

// Cases that differ only in their sizes.
struct Series {
  const Op* op;
  Descriptions cases;
};

std::vector<Series> series_for(const Request& request) {
  std::vector<Series> all;
  for (const Op* op : ops()) {
    const bool can_serve = op->has_peers || request.ranks == 0;
    if (!can_serve && request.choices() == 0) continue;
    for (const Description& what : op->cases_for(request)) {
      require(can_serve, "--ranks times batches and copies, and not the op {}", op->name);
      const Description* last = all.empty() ? nullptr : &all.back().cases.back();
      if (last == nullptr || last->operation != what.operation || last->order != what.order) all.push_back({op, {}});
      all.back().cases.push_back(what);
    }
  }
  require(!all.empty(), "nothing to measure: scatter applies to shapes only, and by-k to --sizes only");
  return all;
}

void add_series(Json& document, Bench& bench, const Series& series, bool prints) {
  std::vector<Json> results;
  for (const Description& what : series.cases) {
    document["results"].push_back(results.emplace_back(bench.measure(*series.op, what)));
    if (prints) print_result(results.back());
  }
  const double gflops = geometric_mean(results, "gflops");
  if (results.size() < 2 || std::isnan(gflops)) return;
  Json geomean{{"operation", series.cases[0].operation}, {"order", series.cases[0].order}, {"gflops", gflops}};
  if (const double ratio = geometric_mean(results, "ratio"); !std::isnan(ratio)) geomean["ratio"] = ratio;
  document["geomeans"].push_back(geomean);
  if (prints) print_geomean(geomean);
}

}  // namespace

int bench(const BenchOptions& options) {
  setenv("CLSTREAM_SPECIALIZE", "always", 0);  // the speed that a long run comes to
  const std::vector<Series> all = series_for(options);
  const auto has_rival = [](const Series& series) { return series.cases[0].rival != nullptr; };
  Bench bench(options);
  Json document = bench.heading();
  if (!options.json)
    print_heading(document, !options.against.empty() || options.ranks > 0 || std::ranges::any_of(all, has_rival));
  for (const Series& series : all) add_series(document, bench, series, !options.json);
  if (options.json) fmt::print("{}\n", indented(document));
  const auto has_failed = [](const Json& result) { return result.contains("failure"); };
  return std::ranges::any_of(document["results"], has_failed) ? 1 : 0;
}

}  // namespace clstream::cli
