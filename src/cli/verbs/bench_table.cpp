#include "cli/verbs/bench_table.hpp"

#include <fmt/format.h>

namespace clstream::cli {
namespace {

// Empty if there is no such figure.
std::string cell(const Json& figures, const char* key, const char* format) {
  return figures.contains(key) ? fmt::format(fmt::runtime(format), figures[key].get<double>()) : "";
}

std::string rate(const Json& figures, bool is_latency) {
  if (figures.contains("failure")) return figures["failure"];
  if (!is_latency && figures.contains("gflops")) return cell(figures, "gflops", "{:.1f} GFLOP/s");
  if (!is_latency && figures.contains("gigabytes_per_second"))
    return cell(figures, "gigabytes_per_second", "{:.1f} GB/s   ");
  return cell(figures, "microseconds", "{:.2f} us     ");
}

void print_cells(const auto&... cells) {
  const std::string line = fmt::format("{:<16}{:<9}{:<18}{:>11} {:>17}  {:<16}{:>17} {:>6}", cells...);
  fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  std::fflush(stdout);
}

}  // namespace

void print_heading(const Json& document, bool has_rivals) {
  const auto text = [&](const char* key) { return document[key].get<std::string>(); };
  const auto ceiling = [&](const char* key) { return document["ceilings"][key].get<double>(); };
  fmt::print("{} ({}), {} kernels, {}, batches of {}\n", text("device"), text("platform"), text("family"), text("type"),
             document["count"].get<int>());
  fmt::print("Ceilings: {:.2f} us a bare launch, {:.0f} GB/s from memory, {:.0f} GFLOP/s\n",
             ceiling("launch_microseconds"), ceiling("memory_gigabytes_per_second"), ceiling("gflops"));
  const int ranks = document.value("ranks", 0);
  if (ranks > 0) fmt::print("{} ranks took {:.1f} s to start\n", ranks, document["start_seconds"].get<double>());
  const std::string other = ranks > 0 ? fmt::format("one of {} ranks", ranks) : "the other";
  fmt::print("\n");
  print_cells("operation", "order", "sizes", "us", "clstream", "share of bound", has_rivals ? other : "",
              has_rivals ? "ratio" : "");
}

void print_result(const Json& result) {
  const auto text = [&](const char* key) { return result.value(key, "-"); };
  const bool is_latency = text("operation").starts_with("launch");
  const std::string share = fmt::format("{:3.0f}% {}", 100 * result.value("share_of_bound", 0.0), text("bound"));
  print_cells(text("operation"), text("order"), text("sizes"), cell(result, "microseconds", "{:.1f}"),
              rate(result, is_latency), result.contains("bound") ? share : "",
              rate(result.value("peer", Json()), is_latency), cell(result, "ratio", "{:.2f}"));
}

void print_geomean(Json geomean) {
  geomean["sizes"] = "geomean";
  if (geomean.contains("ratio"))
    geomean["peer"]["gflops"] = geomean["gflops"].get<double>() / geomean["ratio"].get<double>();
  print_result(geomean);
  fmt::print("\n");
}

}  // namespace clstream::cli
