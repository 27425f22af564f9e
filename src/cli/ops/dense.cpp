// The cases of libclstream-dense. Each run includes putting back the inputs that it replaces.
#include <clstream/clstream.hpp>

#include "cli/ops/op.hpp"
#include "ops/dense/on_device.hpp"
#include "ops/dense/sample.hpp"

namespace clstream::cli {
namespace {

namespace dense = core::dense;

// In the order of Routine.
constexpr std::array<std::string_view, 7> routines{"potrf", "potri", "trsm", "trmm", "hemm", "heev", "hegv"};

dense::Problem problem_of(const Description& description) {
  const auto routine =
      static_cast<dense::Routine>(std::ranges::find(routines, description.operation) - routines.begin());
  const core::ElementType type = core::element_type(description.type);
  const int order = description.shape().m;
  const dense::Problem square = dense::Problem::square(routine, type, true, order);
  return square.has_sides() ? dense::Problem::sided(routine, type, true, true, order, order) : square;
}

BenchCase make(const Backend& /*backend*/, const Description& description) {
  const dense::Problem problem = problem_of(description);
  core::Device& device = core::default_device();
  const auto sample = std::make_shared<dense::Sample>(problem, dense::HostCopy::sample_for(problem), device);
  const auto stream = std::make_shared<core::OpenStream>(device, "dense");
  const auto solve = [=] {
    sample->reset(**stream);
    solve_on_device(**stream, sample->on_device());
  };
  const auto is_right = [=] { return solve(), sample->residual(**stream) < 1e-11; };
  return {solve, is_right, problem.flops(), static_cast<double>(problem.bytes())};
}

Descriptions cases_for(const Request& request) {
  const bool is_double = core::element_type(request.type).is_double();
  std::vector<std::string> orders = request.words_of("--dense");
  core::require(is_double || orders.empty(), "--dense needs the type double or complex double");
  if (request.choices() == 0 && is_double) orders = {device_info().is_gpu != 0 ? "4096" : "256"};
  Descriptions cases;
  for (const std::string& order : orders) {
    const int number = core::parse_number(order).value_or(0);
    core::require(number >= 1 && number <= 32768, "--dense: \"{}\" is no order from 1 to 32768", order);
    for (const char* routine : {"heev", "potrf", "trsm"})
      cases.push_back({routine, "-", std::to_string(number), request.type, 1});
  }
  return cases;
}

Descriptions checks() { return {{"hegv", "-", "150", CLSTREAM_DOUBLE, 1}, {"potri", "-", "150", CLSTREAM_DOUBLE, 1}}; }

}  // namespace

extern const Op dense_op{
    .name = "dense",
    .flags = {{"--dense", Takes::words, "All eigenvectors, Cholesky's factor and a triangular solve, at these orders"}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "--dense 2048", .flags_on_cpu = "--dense 128", .rows = 3, .needs_double = true},
    .make = make,
};

}  // namespace clstream::cli
