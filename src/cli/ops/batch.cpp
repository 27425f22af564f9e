// Batches of small products, and the transposes and copies that DBCSR needs around them.
#include <fmt/ranges.h>

#include "cli/ops/op.hpp"
#include "ops/batch/self_test.hpp"

namespace clstream::cli {
namespace {

using namespace core;

// One word, whatever separators it was typed with.
std::string clean_sizes(const std::string& text) {
  const auto sizes = parse_sizes(text);
  return contains(text, "-") ? fmt::format("{}-{}", sizes.front(), sizes.back())
                             : fmt::format("{}", fmt::join(sizes, ","));
}

Descriptions batches(const Request& request, const std::vector<Shape>& shapes, const std::vector<std::string>& mixes) {
  const auto wanted = request.words_of("--order");
  Descriptions cases;
  const auto add = [&](const std::string& operation, const char* order, const std::string& sizes) {
    if (wanted.empty() || std::ranges::count(wanted, order) > 0)
      cases.push_back({operation, order, sizes, request.type, request.count});
  };
  for (const char* order : {"product", "scatter", "shuffled"}) {
    for (const Shape& shape : shapes) add("stack", order, shape.name());
  }
  for (const std::string operation : {"dbm", "mixed-stack"}) {
    if (operation == "dbm" && request.type != CLSTREAM_DOUBLE) continue;
    for (const char* order : {"by-k", "product", "shuffled"}) {
      for (const std::string& sizes : mixes) add(operation, order, clean_sizes(sizes));
    }
  }
  return cases;
}

// Few, since every rank holds their data.
Descriptions cases_of_a_rank(const Request& request) {
  return {{"launch-and-wait", "product", "4x4x4", request.type, 64},
          {"stack", "product", "5x5x5", request.type, request.count},
          {"stack", "product", "23x23x23", request.type, request.count},
          {"upload"},
          {"download"}};
}

Descriptions cases_for(const Request& request) {
  const bool has_order = request.values.contains("--order");
  if (request.choices() > (has_order ? 1 : 0))
    return batches(request, parse_shapes(request.shapes), request.words_of("--sizes"));
  if (request.ranks > 0 && !has_order) return cases_of_a_rank(request);
  Descriptions cases = batches(request, request.shapes_or_usual(), {"4", "5,13", "23", "1-32", "1-128"});
  if (has_order) return cases;
  cases.push_back({"launch", "product", "4x4x4", request.type, 64});
  cases.push_back({"transpose", "-", "23", CLSTREAM_DOUBLE, request.count});
  for (const char* operation : {"upload", "upload-pageable", "download", "copy", "fill", "allocate"})
    cases.push_back({operation});
  return cases;
}

// Mixed stacks try the any-shape kernels.
Descriptions checks() {
  Descriptions cases{
      {"stack", "shuffled", "23x23x23", CLSTREAM_DOUBLE, 30000},
      {"mixed-stack", "by-k", "1-40", CLSTREAM_DOUBLE, 30000},
      {"mixed-stack", "shuffled", "5,13,81", CLSTREAM_DOUBLE, 500},
      {"upload"},
      {"download"},
      {"copy"},
      {"fill"},
      {"transpose", "-", "23", CLSTREAM_DOUBLE, 100},
      {"stack", "product", "5x13x7", CLSTREAM_DOUBLE, 30000},
      {"mixed-stack", "by-k", "1-33", CLSTREAM_COMPLEX_DOUBLE, 1000},
      {"mixed-stack", "product", "1-33", CLSTREAM_FLOAT, 1000},
      {"stack", "shuffled", "9x4x11", CLSTREAM_COMPLEX_FLOAT, 30000},
      {"stack", "scatter", "32x32x32", CLSTREAM_DOUBLE, 16000},
      {"stack", "shuffled", "101x67x90", CLSTREAM_DOUBLE, 1500},
  };
  for (const Family* family : families()) {
    if (family->runs_on(default_device().hardware()))
      cases.push_back({"family", family->name, "-", CLSTREAM_DOUBLE, 1});
  }
  return cases;
}

BenchCase make(const Backend& backend, const Description& description) {
  if (description.operation != "family") return dbcsr_case(backend, description);
  const Family* family = *std::ranges::find(families(), description.order, &Family::name);
  const auto passes_self_test = [family] {
    test_family(default_device(), *family, {});
    return true;
  };
  return {nullptr, passes_self_test};
}

}  // namespace

extern const Op batch_op{
    .name = "batch",
    .flags = {{"--sizes", Takes::word, "Mixed batches of these block sizes: a list (5,13) or a range (1-32)"},
              {.name = "--order", .takes = Takes::word, .help = "Only these orders of C", .choices = orders}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "5 23 32 --sizes 1-32 --order product --count 30000",
                  .flags_on_cpu = "5 23 32 --sizes 1-32 --order product --count 2000",
                  .rows = 5,
                  .for_each_family = true},
    .make = make,
    .has_peers = true,
};

}  // namespace clstream::cli
