// The cases of vector.h in double precision, and a plain copy of as many elements to compare them with.
#include <algorithm>
#include <clstream/vector.hpp>
#include <cmath>
#include <numeric>

#include "cli/ops/op.hpp"

namespace clstream::cli {
namespace {

// Small whole numbers, so that every sum is exact.
std::vector<double> sawtooth(size_t count, int period) {
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i % period) - 2;
  return values;
}

struct VectorOperands {
  std::vector<double> u, v;
  Buffer<double> x{u}, y{v}, result = Buffer<double>(1);
};

struct VectorCall {
  int arrays_moved;
  std::function<void()> queue;
  std::function<bool()> has_left_the_result;
};

VectorCall vector_call(const std::string& name, const VectorOperands& on, StreamView stream) {
  const Vectors<double> vectors(stream);
  double* const result = on.result.data();
  const auto y_is = [&on, stream](double of_x, double of_y) {
    return [&on, stream, of_x, of_y] {
      std::vector<double> expected(on.u.size());
      std::ranges::transform(on.u, on.v, expected.begin(), [&](double u, double v) { return of_x * u + of_y * v; });
      return on.y.to_vector(stream) == expected;
    };
  };
  const auto result_is = [&on, stream](double expected) {
    return [&on, stream, expected] {
      return std::abs(on.result.to_vector(stream)[0] - expected) <= 1e-14 * std::abs(expected);
    };
  };
  const auto u_times = [&](const auto& other) {
    return std::inner_product(on.u.begin(), on.u.end(), other.begin(), 0.0);
  };
  if (name == "vector-memcpy") return {2, [=, &on] { on.y.copy_from(on.x, stream); }, y_is(1, 0)};
  if (name == "vector-copy") return {2, [=, &on] { vectors.copy(on.x, on.y); }, y_is(1, 0)};
  if (name == "vector-scale") return {2, [=, &on] { vectors.scale(-1, on.y); }, y_is(0, -1)};
  if (name == "vector-axpy") return {3, [=, &on] { vectors.axpy(2, on.x, on.y); }, y_is(2, 1)};
  if (name == "vector-dot") return {2, [=, &on] { vectors.dot(on.x, on.y, result); }, result_is(u_times(on.v))};
  if (name == "vector-norm") return {1, [=, &on] { vectors.norm(on.x, result); }, result_is(std::sqrt(u_times(on.u)))};
  if (name == "vector-sum")
    return {1, [=, &on] { vectors.sum(on.x, result); }, result_is(std::reduce(on.u.begin(), on.u.end()))};
  return {1, [=, &on] { vectors.largest(on.x, result); }, result_is(std::max(2.0, std::ranges::max(on.u)))};
}

BenchCase make(const Backend& backend, const Description& description) {
  const StreamView stream = backend.native_stream();
  const auto held =
      std::make_shared<VectorOperands>(VectorOperands{sawtooth(description.count, 7), sawtooth(description.count, 5)});
  const VectorCall call = vector_call(description.operation, *held, stream);
  const auto is_right = [=] {
    held->y.upload(held->v, stream);
    held->result.zero(stream);
    call.queue();
    return call.has_left_the_result();
  };
  return {call.queue, is_right, 0, 1.0 * call.arrays_moved * description.count * sizeof(double)};
}

Description call_on(const std::string& call, int length) {
  return {"vector-" + call, "-", std::to_string(length), CLSTREAM_DOUBLE, length};
}

Descriptions cases_for(const Request& request) {
  if (!request.numbers.contains("--vectors")) return {};
  Descriptions cases;
  for (const char* call : {"memcpy", "copy", "scale", "axpy", "dot", "norm", "sum", "largest"})
    cases.push_back(call_on(call, request.numbers.at("--vectors")));
  return cases;
}

Descriptions checks() { return {call_on("axpy", 100'003), call_on("dot", 100'003)}; }

}  // namespace

extern const Op vectors_op{
    .name = "vectors",
    .flags = {{"--vectors", Takes::number, "Operations on vectors of so many doubles", 1 << 30}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "--vectors 16777216",
                  .flags_on_cpu = "--vectors 100000",
                  .rows = 8,
                  .needs_double = true},
    .make = make,
};

}  // namespace clstream::cli
