// clstream bench: what to measure, and how.
#include <fmt/ranges.h>

#include <algorithm>

#include "batch/plan.hpp"
#include "cli/measure/measured_library.hpp"
#include "cli/verbs/bench_report.hpp"
#include "cli/verbs/verbs.hpp"

namespace clstream::cli {
namespace {

constexpr int rounds = 7;

// One word, whatever separators it was typed with.
std::string clean_sizes(const std::string& text) {
  const auto sizes = parse_sizes(text);
  return contains(text, "-") ? fmt::format("{}-{}", sizes.front(), sizes.back())
                             : fmt::format("{}", fmt::join(sizes, ","));
}

void add_extras(const BenchOptions& options, std::vector<Description>& list) {
  constexpr int bands = 32;
  const auto add = [&](const char* operation, const std::vector<std::string>& sizes, clstream_type type, int count) {
    if (sizes.empty()) return;
    for (const Shape& shape : BatchOptions{sizes}.parsed_shapes())
      list.push_back({operation, "-", shape.name(), type, count});
  };
  const bool single = options.parsed_type().precision == Precision::fp32;
  const clstream_type complex = single ? CLSTREAM_COMPLEX_FLOAT : CLSTREAM_COMPLEX_DOUBLE;
  add("gemm", options.gemms, options.public_type(), 1);
  add("herk", options.herks, options.public_type(), 1);
  add("gemm-host", options.gemms, options.public_type(), 1);
  add("fft", options.ffts, complex, 1);
  add("fft-sphere", options.ffts, complex, bands);
  add("fft-half-sphere", options.ffts, CLSTREAM_DOUBLE, bands);
  add("pw-grid", options.pws, CLSTREAM_DOUBLE, 1);
  if (options.vector_length > 0)
    std::ranges::copy(Description::of_vectors(options.vector_length), std::back_inserter(list));
  if (!options.grid_waters) return;
  const int usual_waters = default_device().hardware().is_gpu() ? 64 : 8;
  const int waters = *options.grid_waters > 0 ? *options.grid_waters : usual_waters;
  for (const char* call : {"collocate", "integrate", "forces", "virial"})
    list.push_back(Description::of_grid(call, waters, options.skew));
}

BenchOptions with_usual_extras(BenchOptions options) {
  [[maybe_unused]] const bool gpu = default_device().hardware().is_gpu();
#ifdef CLSTREAM_HAVE_GEMM
  options.gemms = {gpu ? "4096" : "512"};
#endif
#ifdef CLSTREAM_HAVE_FFT
  options.ffts = {gpu ? "128" : "32"};
#endif
  return options;
}

std::vector<Description> cases_wanted(const BenchOptions& options) {
  const bool everything = options.shapes.empty() && options.sizes.empty() && options.gemms.empty() &&
                          options.herks.empty() && options.vector_length == 0 && options.ffts.empty() &&
                          options.pws.empty() && !options.grid_waters;
  const auto shapes = everything || !options.shapes.empty() ? options.parsed_shapes() : std::vector<Shape>();
  std::vector<std::string> size_sets{"4", "5,13", "23", "1-32", "1-128"};
  if (!everything) size_sets = options.sizes;
  std::vector<Description> list;
  const auto add = [&](const char* operation, const char* order, const std::string& sizes) {
    const bool wanted = options.orders.empty() || std::ranges::count(options.orders, order) > 0;
    if (wanted) list.push_back({operation, order, sizes, options.public_type(), options.count});
  };
  for (const char* order : {"product", "scatter", "shuffled"}) {
    for (const Shape& shape : shapes) add("stack", order, shape.name());
  }
  for (const std::string operation : {"dbm", "mixed-stack"}) {
    if (operation == "dbm" && !options.parsed_type().is_real_double()) continue;
    for (const char* order : {"by-k", "product", "shuffled"}) {
      for (const std::string& sizes : size_sets) add(operation.c_str(), order, clean_sizes(sizes));
    }
  }
  add_extras(options, list);
  require(!list.empty(), "nothing to measure: scatter applies to shapes only, and by-k to --sizes only");
  if (!everything || !options.orders.empty()) return list;
  list.push_back({"launch", "product", "4x4x4", options.public_type(), 64});
  list.push_back({"transpose", "-", "23", CLSTREAM_DOUBLE, options.count});
  for (const char* operation : {"upload", "upload-pageable", "download", "copy", "fill", "allocate"})
    list.push_back({operation});
  add_extras(with_usual_extras(options), list);
  return list;
}

template <class Step>
void unless_failed(Timing& timing, const Step& step) {
  try {
    if (timing.failure.empty()) step();
  } catch (const NotServed& error) {
    timing.failure = error.what();
  }
}

// Checks before and after, because a library may switch kernels once a shape is hot. Rounds alternate between the
// libraries, so that a busy machine slows both alike.
std::vector<Timing> time_in_turns(const std::vector<MeasuredLibrary*>& libraries, const Description& description,
                                  double seconds) {
  std::vector<Timing> timings(libraries.size());
  std::vector<std::vector<double>> times(libraries.size());
  const auto for_each = [&](const auto& step) {
    for (size_t i = 0; i < libraries.size(); ++i) unless_failed(timings[i], [&] { step(*libraries[i], i); });
  };
  const auto check = [](MeasuredLibrary& library, size_t) {
    if (!library.is_right()) throw NotServed("WRONG RESULT");
  };
  for_each([&](MeasuredLibrary& library, size_t) { library.prepare(description); });
  for_each(check);
  for (int round = 0; round < rounds; ++round) {
    for_each([&](MeasuredLibrary& library, size_t i) { times[i].push_back(library.seconds(seconds / rounds)); });
  }
  for_each(check);
  for_each([&](MeasuredLibrary&, size_t i) { timings[i].seconds = median(times[i]); });
  return timings;
}

}  // namespace

int bench(const BenchOptions& options) {
  setenv("CLSTREAM_SPECIALIZE", "always", 0);  // the speed that a long run comes to
  const auto descriptions = cases_wanted(options);
  Device& device = default_device();
  Ceilings ceilings(device, options.parsed_type());
  OurLibrary ours;
  std::optional<Peer> peer;
  if (!options.against.empty()) peer.emplace(options.against);
  SystemBlas blas;
  BenchReport report(options, device, family_for(device, options.parsed_type()).name, ceilings);
  bool all_right = true;
  for (const Description& description : descriptions) {
    std::vector<MeasuredLibrary*> libraries{&ours};
    if (peer && !description.is_of_an_extra()) libraries.push_back(&*peer);
    if (options.against_blas && description.operation == "gemm-host") libraries.push_back(&blas);
    const auto timings = time_in_turns(libraries, description, options.seconds);
    BenchResult result{description, ours.bench_case().flops, ours.bench_case().bytes, timings.front(), {}, {}};
    if (timings.size() > 1) result.peer = timings.back();
    if (description.is_batch() || description.operation == "gemm")
      result.bound = ceilings.bound_for(result.flops, result.bytes);
    all_right = all_right && result.ours.failure.empty();
    report.add(result);
  }
  report.finish();
  return all_right ? 0 : 1;
}

}  // namespace clstream::cli
