// The cases of libclstream-gemm: C += A B on the device, on host arrays, and by the system's BLAS alone.
#include <clstream/gemm.h>
#include <dlfcn.h>

#include <clstream/clstream.hpp>

#include "base/stopwatch.hpp"
#include "cli/ops/op.hpp"
#include "cli/own_library.hpp"
#include "offload/gemm/on_host.hpp"
#include "offload/gemm/shared.hpp"
#include "runtime/device.hpp"

namespace clstream::cli {
namespace {

// The command links no BLAS, so that it starts without one.
void load_blas() {
  if (dlopen(own_library("libclstream-host-blas.so").c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr)
    core::fail(CLSTREAM_UNSUPPORTED, "cannot load a BLAS: {}", dlerror());
}

// Small whole numbers, so that results are exact even in single precision. A hash is much faster than a generator.
template <class Element>
std::vector<Element> whole_numbers(size_t count, uint64_t seed) {
  std::vector<Element> values(count);
  const auto reals = std::span(reinterpret_cast<decltype(std::real(values[0]))*>(values.data()),
                               count * core::ElementType::of<Element>().components);
  for (auto& real : reals) {
    seed += 0x9e3779b97f4a7c15;
    const uint64_t mixed = seed * (seed >> 29 | 1);
    real = static_cast<int>(mixed >> 61) - 4;
  }
  return values;
}

template <class Element>
struct Matrices {
  core::Shape shape;
  std::vector<Element> a, b, c;
  Buffer<Element> on_a, on_b, on_c;

  explicit Matrices(core::Shape s)
      : shape(s),
        a(whole_numbers<Element>(size_t{1} * s.m * s.k, 1)),
        b(whole_numbers<Element>(size_t{1} * s.k * s.n, 2)),
        c(size_t{1} * s.m * s.n) {}

  static std::vector<Wide<Element>> times(const std::vector<Element>& matrix, const std::vector<Wide<Element>>& x) {
    std::vector<Wide<Element>> y(matrix.size() / x.size());
    for (size_t j = 0; j < x.size(); ++j) {
      for (size_t i = 0; i < y.size(); ++i) y[i] += Wide<Element>(matrix[j * y.size() + i]) * x[j];
    }
    return y;
  }

  // Compares C x with A (B x), which involves every element at a small part of the cost.
  [[nodiscard]] bool c_is_the_product() const {
    std::vector<Wide<Element>> x(shape.n);
    for (int j = 0; j < shape.n; ++j) x[j] = 1 + j * 37 % 101;
    return times(c, x) == times(a, times(b, x));
  }
};

template <class Element>
BenchCase gemm_case(clstream_stream* stream, const Description& description) {
  const auto held = std::make_shared<Matrices<Element>>(description.shape());
  const bool on_device = description.operation == "gemm";
  if (on_device) {
    held->on_a = Buffer(held->a);
    held->on_b = Buffer(held->b);
    held->on_c = Buffer<Element>(held->c.size());
  } else {
    load_blas();
  }
  constexpr clstream_type type = type_of<Element>;
  const core::Shape s = held->shape;
  const core::gemm::Gemm gemm{core::ElementType::of<Element>(),
                              'N',
                              'N',
                              s.m,
                              s.n,
                              s.k,
                              1,
                              held->a.data(),
                              s.m,
                              held->b.data(),
                              s.k,
                              1,
                              held->c.data(),
                              s.m};
  const auto queue = [=, by_blas = description.operation == "blas"] {
    if (by_blas) return call_fortran_gemm(core::gemm::gemm_of_any_blas(gemm.type), gemm);
    check(on_device ? clstream_gemm(stream, type, 'N', 'N', s.m, s.n, s.k, {1, 0}, held->on_a.data(), s.m,
                                    held->on_b.data(), s.k, {1, 0}, held->on_c.data(), s.m)
                    : clstream_gemm_host(type, 'N', 'N', s.m, s.n, s.k, {1, 0}, gemm.a, s.m, gemm.b, s.k, {1, 0},
                                         gemm.c, s.m));
  };
  // The BLAS serves until the device has paid for its start, and the ways have been tried.
  const bool waits_for_judge = !on_device && description.operation != "blas" && !is_too_small(gemm) &&
                               core::default_device().hardware().is_gpu();
  const auto is_right = [=] {
    if (waits_for_judge) {
      for (const core::Stopwatch watch; watch.seconds() < 2.5;) queue();
    }
    on_device ? held->on_c.zero(stream) : static_cast<void>(std::ranges::fill(held->c, 0));
    queue();
    if (on_device) held->on_c.download(held->c, stream);
    return held->c_is_the_product();
  };
  return {queue, is_right, gemm.flops(), gemm.bytes(), on_device};
}

// The lower triangle of A A^H, whose first and last columns are checked.
template <class Element>
BenchCase herk_case(clstream_stream* stream, core::Shape s) {
  const auto a = std::make_shared<std::vector<Element>>(whole_numbers<Element>(size_t{1} * s.m * s.k, 1));
  const auto on_a = std::make_shared<Buffer<Element>>(*a);
  const auto c = std::make_shared<Buffer<Element>>(size_t{1} * s.m * s.m);
  const auto queue = [=] {
    check(clstream_herk(stream, type_of<Element>, 'L', 'N', s.m, s.k, 1, on_a->data(), s.m, 1, c->data(), s.m));
  };
  const auto is_right_column = [=](size_t j) {
    std::vector<std::complex<double>> expected(s.m);
    for (size_t at = 0; at < a->size(); at += s.m) {
      for (size_t i = j; i < expected.size(); ++i)
        expected[i] += std::complex<double>((*a)[at + i]) * std::conj(std::complex<double>((*a)[at + j]));
    }
    return std::ranges::equal(c->subspan(j * s.m, s.m).to_vector(stream), expected, {},
                              [](Element found) { return std::complex<double>(found); });
  };
  const auto is_right = [=] {
    c->zero(stream);
    queue();
    return is_right_column(0) && is_right_column(s.m - 1);
  };
  return {queue, is_right, core::ElementType::of<Element>().flops(core::Shape{s.m, s.m, s.k}) / 2,
          1.0 * sizeof(Element) * (a->size() + c->size())};
}

BenchCase make(const Backend& backend, const Description& description) {
  return with_number(description.type, [&]<class Element>(Element) {
    return description.operation == "herk" ? herk_case<Element>(backend.native_stream(), description.shape())
                                           : gemm_case<Element>(backend.native_stream(), description);
  });
}

Descriptions cases_for(const Request& request) {
  std::vector<std::string> gemms = request.words_of("--gemm");
  if (request.choices() == 0) gemms = {device_info().is_gpu != 0 ? "4096" : "512"};
  Descriptions cases;
  const auto add = [&](const char* operation, const std::vector<std::string>& sizes, const char* rival) {
    for (const core::Shape& shape : parse_shapes(sizes))
      cases.push_back({operation, "-", shape.name(), request.type, 1, rival});
  };
  add("gemm", gemms, nullptr);
  add("herk", request.words_of("--herk"), nullptr);
  add("gemm-host", gemms, request.switches.contains("--against-blas") ? "blas" : nullptr);
  return cases;
}

Descriptions checks() {
  return {{"gemm", "-", "150x70x90", CLSTREAM_DOUBLE, 1}, {"herk", "-", "150x150x90", CLSTREAM_DOUBLE, 1}};
}

}  // namespace

extern const Op gemm_op{
    .name = "gemm",
    .flags = {{"--gemm", Takes::words, "GEMMs of these MxNxK, on the device and on host arrays"},
              {"--herk", Takes::words, "Hermitian updates of these NxNxK"},
              {"--against-blas", Takes::nothing, "Compare GEMMs on host arrays with the system's BLAS alone"}},
    .cases_for = cases_for,
    .checks = checks,
    .benchmark = {.flags_on_gpu = "--gemm 4096", .flags_on_cpu = "--gemm 256", .rows = 2, .for_each_family = true},
    .make = make,
};

}  // namespace clstream::cli
