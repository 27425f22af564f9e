#include "cli/verbs/bench_report.hpp"

#include <cmath>

namespace clstream::cli {
namespace {

using Json = nlohmann::ordered_json;

std::optional<double> ratio_of(const BenchResult& result) {
  if (!result.peer || !result.peer->failure.empty() || !result.ours.failure.empty()) return std::nullopt;
  return result.peer->seconds / result.ours.seconds;
}

Json to_json(const BenchResult& result, const Timing& timing) {
  if (!timing.failure.empty()) return {{"failure", timing.failure}};
  Json json{{"microseconds", 1e6 * timing.seconds}};
  if (result.flops > 0) json["gflops"] = 1e-9 * result.flops / timing.seconds;
  if (result.bytes > 0) json["gigabytes_per_second"] = 1e-9 * result.bytes / timing.seconds;
  return json;
}

Json to_json(const BenchResult& result) {
  Json json{{"operation", result.description.operation}};
  if (result.description.order != "-") json["order"] = result.description.order;
  if (result.description.sizes != "-") json["sizes"] = result.description.sizes;
  json.update(to_json(result, result.ours));
  if (result.bound && result.ours.failure.empty()) {
    json["bound"] = result.bound->name;
    json["share_of_bound"] = result.bound->seconds / result.ours.seconds;
  }
  if (result.peer) json["peer"] = to_json(result, *result.peer);
  if (const auto ratio = ratio_of(result)) json["ratio"] = *ratio;
  return json;
}

std::string rate(const BenchResult& result, const Timing& timing) {
  if (!timing.failure.empty()) return timing.failure;
  const bool counts_flops = result.flops > 0 && result.description.operation != "launch";
  if (counts_flops) return fmt::format("{:.1f} GFLOP/s", 1e-9 * result.flops / timing.seconds);
  if (result.flops == 0 && result.bytes > 0) return fmt::format("{:.1f} GB/s   ", 1e-9 * result.bytes / timing.seconds);
  return fmt::format("{:.2f} us     ", 1e6 * timing.seconds);
}

void print_row(const Description& what, std::string_view time, std::string_view ours, std::string_view bound,
               std::string_view peer, std::string_view ratio) {
  const std::string line = fmt::format("{:<16}{:<9}{:<18}{:>11} {:>17}  {:<16}{:>17} {:>6}", what.operation, what.order,
                                       what.sizes, time, ours, bound, peer, ratio);
  fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  std::fflush(stdout);
}

void print_row(const BenchResult& result) {
  const bool timed = result.ours.failure.empty();
  const auto ratio = ratio_of(result);
  print_row(result.description, timed ? fmt::format("{:.1f}", 1e6 * result.ours.seconds) : "",
            rate(result, result.ours),
            timed && result.bound
                ? fmt::format("{:3.0f}% {}", 100 * result.bound->seconds / result.ours.seconds, result.bound->name)
                : "",
            result.peer ? rate(result, *result.peer) : "", ratio ? fmt::format("{:.2f}", *ratio) : "");
}

// Nothing, unless every result has a value.
template <class Value>
std::optional<double> geometric_mean(const std::vector<BenchResult>& results, const Value& value_of) {
  double logarithms = 0;
  for (const BenchResult& result : results) {
    const std::optional<double> value = value_of(result);
    if (!value) return std::nullopt;
    logarithms += std::log(*value);
  }
  return std::exp(logarithms / static_cast<double>(results.size()));
}

}  // namespace

BenchReport::BenchReport(const BenchOptions& options, const Device& device, std::string_view family, Ceilings& ceilings)
    : json_(options.json) {
  const Hardware& hardware = device.hardware();
  const double launch = 1e6 * ceilings.launch_seconds();
  const double memory = 1e-9 * ceilings.bytes_per_second(1e12);
  const double arithmetic = 1e-9 * ceilings.flops_per_second();
  document_ = {
      {"version", clstream_version()},
      {"device", hardware.name},
      {"platform", hardware.platform},
      {"driver", hardware.driver},
      {"type", options.parsed_type().name()},
      {"family", family},
      {"count", options.count},
      {"ceilings", {{"launch_microseconds", launch}, {"memory_gigabytes_per_second", memory}, {"gflops", arithmetic}}},
      {"results", Json::array()},
      {"geomeans", Json::array()}};
  if (!options.against.empty()) document_["against"] = options.against;
  if (json_) return;
  fmt::print("{} ({}), {} kernels, {}, batches of {}\n", hardware.name, hardware.platform, family,
             options.parsed_type().name(), options.count);
  fmt::print("Ceilings: {:.2f} us a bare launch, {:.0f} GB/s from memory, {:.0f} GFLOP/s\n\n", launch, memory,
             arithmetic);
  const bool versus = !options.against.empty() || options.against_blas;
  print_row({"operation", "order", "sizes"}, "us", "clstream", "share of bound", versus ? "the other" : "",
            versus ? "ratio" : "");
}

void BenchReport::add(const BenchResult& result) {
  const Description& what = result.description;
  if (!group_.empty() &&
      (group_[0].description.operation != what.operation || group_[0].description.order != what.order)) {
    close_group();
  }
  group_.push_back(result);
  document_["results"].push_back(to_json(result));
  if (!json_) print_row(result);
}

void BenchReport::close_group() {
  const auto results = std::exchange(group_, {});
  const auto gflops = geometric_mean(results, [](const BenchResult& result) {
    return result.ours.failure.empty() ? std::optional(1e-9 * result.flops / result.ours.seconds) : std::nullopt;
  });
  if (results.size() < 2 || !gflops) return;
  const auto ratio = geometric_mean(results, ratio_of);
  const Description& what = results[0].description;
  Json& entry = document_["geomeans"].emplace_back(
      Json{{"operation", what.operation}, {"order", what.order}, {"gflops", *gflops}});
  if (ratio) entry["ratio"] = *ratio;
  if (json_) return;
  print_row({what.operation, what.order, "geomean"}, "", fmt::format("{:.1f} GFLOP/s", *gflops), "",
            ratio ? fmt::format("{:.1f} GFLOP/s", *gflops / *ratio) : "", ratio ? fmt::format("{:.2f}", *ratio) : "");
  fmt::print("\n");
}

void BenchReport::finish() {
  close_group();
  if (json_) fmt::print("{}\n", document_.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace clstream::cli
