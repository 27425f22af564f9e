// vector.h against plain loops in long double.
#include <clstream/vector.h>

#include <cfloat>
#include <clstream/vector.hpp>

#include "child.hpp"
#include "problem.hpp"
#include "repeats.hpp"

namespace {

using Wide = std::complex<long double>;

clstream_type real_type(clstream_type type) { return is_single(type) ? CLSTREAM_FLOAT : CLSTREAM_DOUBLE; }
double epsilon(clstream_type type) { return is_single(type) ? FLT_EPSILON : DBL_EPSILON; }

// The gaps hold NaN, which must neither spread nor change. The pointer is aligned only to a real.
struct Vector {
  clstream_type type;
  size_t count;
  ptrdiff_t stride;
  std::vector<Number> stored;
  OnDevice<unsigned char> memory;

  Vector(clstream_type type, const std::vector<Number>& values, ptrdiff_t stride = 1)
      : type(type),
        count(values.size()),
        stride(stride),
        stored(spread(values, stride)),
        memory(encode(stored, type), element_bytes(real_type(type))) {}

  static std::vector<Number> spread(const std::vector<Number>& values, ptrdiff_t stride) {
    std::vector<Number> stored(values.size() * stride + 1, NAN);
    for (size_t i = 0; i < values.size(); ++i) stored[i * stride] = values[i];
    return stored;
  }
  [[nodiscard]] Wide operator[](size_t i) const { return stored[i * stride]; }
  [[nodiscard]] void* get() const { return memory.get(); }
};

std::vector<Number> drawn(clstream_type type, size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Number> values(count);
  for (Number& value : values) value = random_number(type, random);
  return values;
}

void check_became(const Vector& y, const auto& expected) {
  const auto found = decode(y.memory.read(), y.type);
  int wrong = 0;
  for (size_t at = 0; at < found.size(); ++at) {
    const bool is_element = at % y.stride == 0 && at / y.stride < y.count;
    const bool is_right = is_element ? std::abs(Wide(found[at]) - expected(at / y.stride)) <= 40 * epsilon(y.type)
                                     : std::isnan(found[at].real());
    wrong += is_right ? 0 : 1;
  }
  CHECK(wrong == 0);
}

void check_updates(clstream_type type, size_t count, ptrdiff_t x_stride, ptrdiff_t y_stride) {
  const Vector x(type, drawn(type, count, 1), x_stride);
  const Number unit = is_complex(type) ? Number(0.5, -1.25) : -0.75;
  const Vector top(type, {unit + 2.0});
  const Vector bottom(type, {unit - 1.0});
  const clstream_factor plain{{unit.real(), unit.imag()}, nullptr, nullptr};
  const clstream_factor ratio{plain.value, top.get(), bottom.get()};
  const Wide a = unit;
  const Wide b = a * top[0] / bottom[0];
  const auto fresh = [&] { return Vector(type, drawn(type, count, 2), y_stride); };
  const Vector copied = fresh();
  OK(clstream_vector_copy(nullptr, type, count, x.get(), x_stride, copied.get(), y_stride));
  check_became(copied, [&](size_t i) { return x[i]; });
  const Vector scaled = fresh();
  OK(clstream_vector_scale(nullptr, type, count, ratio, scaled.get(), y_stride));
  check_became(scaled, [&](size_t i) { return b * scaled[i]; });
  const Vector added = fresh();
  OK(clstream_vector_axpy(nullptr, type, count, ratio, x.get(), x_stride, added.get(), y_stride));
  check_became(added, [&](size_t i) { return b * x[i] + added[i]; });
  const Vector mixed = fresh();
  OK(clstream_vector_axpby(nullptr, type, count, plain, x.get(), x_stride, ratio, mixed.get(), y_stride));
  check_became(mixed, [&](size_t i) { return a * x[i] + b * mixed[i]; });
}

// It must be the same on the device and on the host, and write nothing else.
Wide result_of(clstream_type type, const auto& reduce) {
  Bytes on_host = encode({7, 7}, type);
  const OnDevice on_device(on_host, element_bytes(type));
  OK(reduce(on_device.get()));
  OK(reduce(on_host.data()));
  CHECK(on_device.read() == on_host);
  CHECK(decode(on_host, type)[1] == 7.0);
  return decode(on_host, type)[0];
}

long double norm_of(const Vector& x) {
  return result_of(real_type(x.type),
                   [&](void* to) { return clstream_vector_norm(nullptr, x.type, x.count, x.get(), x.stride, to); })
      .real();
}

std::pair<long double, long long> largest_of(const Vector& x) {
  long long index = 7;
  const auto find = [&](void* to) {
    return clstream_vector_largest(nullptr, x.type, x.count, x.get(), x.stride, to, &index);
  };
  const long double magnitude = result_of(real_type(x.type), find).real();
  return {magnitude, index};
}

void check_reductions(clstream_type type, size_t count, ptrdiff_t x_stride, ptrdiff_t y_stride) {
  const Vector x(type, drawn(type, count, 3), x_stride);
  const Vector y(type, drawn(type, count, 4), y_stride);
  Wide sum;
  std::array<Wide, 2> dots;
  long double squares = 0;
  long double most = 0;
  for (size_t i = 0; i < count; ++i) {
    sum += x[i], dots[0] += x[i] * y[i], dots[1] += std::conj(x[i]) * y[i];
    squares += std::norm(x[i]), most = std::max(most, std::abs(x[i]));
  }
  const double tolerance = 64 * epsilon(type) * std::sqrt(count);
  CHECK(std::abs(sum - result_of(type, [&](void* to) {
                   return clstream_vector_sum(nullptr, type, count, x.get(), x_stride, to);
                 })) <= tolerance);
  for (const int conjugate : {0, 1}) {
    const auto dot = [&](void* to) {
      return clstream_vector_dot(nullptr, type, conjugate, count, x.get(), x_stride, y.get(), y_stride, to);
    };
    CHECK(std::abs(dots[conjugate] - result_of(type, dot)) <= tolerance);
  }
  CHECK(std::abs(norm_of(x) - std::sqrt(squares)) <= tolerance);
  const auto [magnitude, index] = largest_of(x);
  CHECK(std::abs(magnitude - most) <= 4 * epsilon(type));
  CHECK((count == 0 ? index == -1 : std::abs(x[index]) >= most - 4 * epsilon(type)));
}

void check_operations(clstream_type type, size_t longest) {
  for (const size_t count : {size_t{0}, size_t{1}, size_t{4099}, longest}) {
    for (const auto& strides : {std::pair(1, 1), {3, 1}, {1, 2}}) {
      INFO("type ", type, ", ", count, " elements, strides ", strides.first, " and ", strides.second);
      check_updates(type, count, strides.first, strides.second);
      check_reductions(type, count, strides.first, strides.second);
    }
  }
}

// y = value times / over y, where each is a power of two times a number of its own.
void check_extreme_factor(clstream_type type, std::array<int, 4> exponents) {
  const std::array<Number, 4> units{{{1.25, -0.5}, {-1.5, 1}, {1.75, 0.25}, {1, 1.5}}};
  const auto number = [&](int i) {
    return std::ldexp(1, exponents[i]) * (is_complex(type) ? units[i] : units[i].real());
  };
  INFO("type ", type, ", exponents ", exponents[0], " ", exponents[1], " ", exponents[2], " ", exponents[3]);
  const Vector times(type, {number(1)});
  const Vector over(type, {number(2)});
  const Vector x(type, std::vector(70, number(3)), 2);
  const Vector y(type, std::vector(70, number(3)));
  const clstream_factor factor{{number(0).real(), number(0).imag()}, times.get(), over.get()};
  OK(clstream_vector_axpby(nullptr, type, 70, factor, x.get(), 2, factor, y.get(), 1));
  const Wide expected = 2.0L * Wide(number(0)) * times[0] / over[0] * y[0];
  CHECK(std::abs(Wide(decode(y.memory.read(), type)[69]) / expected - 1.0L) <= 8 * epsilon(type));
}

constexpr clstream_factor twice{{2, 0}, nullptr, nullptr};

}  // namespace

TEST_SUITE_BEGIN("vectors");

TEST_CASE("every operation is right for every type, length and stride") {
  // On a GPU, long enough for a group to take several rounds.
  for (const clstream_type type : all_types)
    check_operations(type, device_info().is_gpu != 0 && type == CLSTREAM_DOUBLE ? 2'500'003 : 50'021);
}

TEST_IN_CHILD("and in the groups of a GPU", posing_as("gpu")) { check_operations(CLSTREAM_COMPLEX_DOUBLE, 9001); }

TEST_IN_CHILD("a miscompiled reduction is refused", misreading("one.sum[r] += other.sum[r]", "one.sum[r] += 0")) {
  const Vector x(CLSTREAM_DOUBLE, {1, 2});
  double sum = 0;
  check_failure(clstream_vector_sum(nullptr, x.type, 2, x.get(), 1, &sum), CLSTREAM_BUILD_FAILED, {"self-test"});
}

TEST_CASE("norms neither overflow nor underflow") {
  for (const clstream_type type : all_types) {
    for (const int exponent : {-1070, -600, -452, -145, -100, -42, 38, 100, 124, 448, 600, 1020}) {
      if (is_single(type) && std::abs(exponent) > 145) continue;
      const double unit = std::ldexp(1, exponent);
      CHECK(std::abs(norm_of(Vector(type, {3 * unit, 0, -12 * unit, 4 * unit})) / unit - 13) <= 30 * epsilon(type));
    }
    CHECK(std::isinf(norm_of(Vector(type, {1, INFINITY}))));
    CHECK(std::isnan(norm_of(Vector(type, {NAN, INFINITY}))));
  }
}

TEST_CASE("the norm of many equal elements is as exact near the ends of the range as in the middle") {
  for (const clstream_type type : {CLSTREAM_FLOAT, CLSTREAM_COMPLEX_FLOAT}) {
    for (const double element : {1.1e-36, 1.7e-25, 3e-15, 1.3, 1e10, 1.9e25, 1e35}) {
      const Vector x(type, std::vector<Number>(100'000, static_cast<float>(element)));
      CHECK(std::abs(norm_of(x) / std::abs(x[0]) / std::sqrt(1e5L) - 1) < 1e-5);
    }
  }
}

TEST_CASE("no step of a factor overflows or underflows, and it need not fit the type itself") {
  for (const clstream_type type : all_types) {
    const int far = is_single(type) ? 100 : 900;
    for (const int e : {far, -far}) {
      for (const auto& exponents : {std::array{-e, e, -e, 0}, {e, e, e, 0}, {e, 0, -e, -e}, {0, e, -e, -e}})
        check_extreme_factor(type, exponents);
      if (is_single(type)) check_extreme_factor(type, {3 * e, -e, e, 0});
    }
    const int subnormal = is_single(type) ? -140 : -1060;
    check_extreme_factor(type, {0, 0, subnormal, subnormal});
  }
  const clstream::Buffer y(std::vector{1e-30F});
  clstream::Vectors<float>().scale(1e50, y);
  CHECK(y.to_vector()[0] == doctest::Approx(1e20));
  clstream::Vectors<float>().scale(1e-50, y);
  CHECK(y.to_vector()[0] * 1e30 == doctest::Approx(1));
}

TEST_CASE("a complex vector is divided by its real norm, and an element of another type is refused") {
  const clstream::Buffer y(std::vector<Number>{{3, 0}, {0, -4}});
  const clstream::Buffer norms(std::vector{0.0, 77.0});
  const clstream::Vectors<Number> vectors;
  vectors.norm(y, norms.data());
  vectors.scale({10, nullptr, norms.data()}, y);
  vectors.scale({1, norms.subspan(1), norms.subspan(1)}, y);
  CHECK(std::abs(y.to_vector()[0] - 6.0) + std::abs(y.to_vector()[1] - Number(0, -8)) < 1e-14);
  CHECK_THROWS_WITH(vectors.scale({1, nullptr, clstream::Buffer<double>()}, y), doctest::Contains("one element"));
  const auto refused = [&](clstream_type type, const void* pointer, clstream_type its_type, const char* cause) {
    const clstream_factor factor{{1, 0}, nullptr, clstream_factor_element(pointer, its_type)};
    check_refusal(clstream_vector_scale(nullptr, type, 2, factor, y.data(), 1), {"over", cause});
  };
  refused(CLSTREAM_COMPLEX_DOUBLE, norms.data(), CLSTREAM_FLOAT, "is a float, but the vectors are complex double");
  refused(CLSTREAM_DOUBLE, norms.data(), CLSTREAM_COMPLEX_DOUBLE, "is a complex double");
  refused(CLSTREAM_DOUBLE, nullptr, CLSTREAM_DOUBLE, "null");
  refused(CLSTREAM_DOUBLE, norms.data(), clstream_type(0), "clstream_type");
  const clstream_factor bare{{1, 0}, nullptr, norms.data()};
  const auto divide_by_bare = [&] {
    return clstream_vector_scale(nullptr, CLSTREAM_COMPLEX_DOUBLE, 2, bare, y.data(), 1);
  };
  check_refusal(divide_by_bare(), {"real result", "clstream_factor_element"});
  vectors.sum(y, reinterpret_cast<Number*>(norms.data()));
  OK(divide_by_bare());
  CHECK(std::abs(vectors.sum(y) - 1.0) < 1e-14);
}

TEST_CASE("the largest is the first of its equals, or the first NaN") {
  for (const clstream_type type : {CLSTREAM_FLOAT, CLSTREAM_COMPLEX_DOUBLE}) {
    std::vector<Number> values(40'000, 1);
    values[17'001] = values[17'002] = values[39'999] = -5;
    CHECK(largest_of(Vector(type, values)) == std::pair(5.0L, 17'001LL));
    values[20'000] = values[35'000] = NAN;
    const auto [magnitude, index] = largest_of(Vector(type, values));
    CHECK((std::isnan(magnitude) && index == 20'000));
    CHECK(largest_of(Vector(type, {0, 0})).second == 0);
  }
}

TEST_CASE("a factor of 0 leaves its vector out, also if it is 0 over 0") {
  const Vector nans(CLSTREAM_DOUBLE, {NAN, NAN});
  const Vector zero(CLSTREAM_DOUBLE, {0});
  const Vector y(CLSTREAM_DOUBLE, {1, 1});
  OK(clstream_vector_axpy(nullptr, y.type, 2, {{1, 0}, zero.get(), zero.get()}, nans.get(), 1, y.get(), 1));
  OK(clstream_vector_axpby(nullptr, y.type, 2, twice, y.get(), 1, {}, nans.get(), 1));
  check_became(nans, [](size_t) { return Wide(2); });
}

TEST_CASE("reductions repeat to the bit") {
  std::vector<double> values(300'000);
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(i);
  const clstream::Buffer x(values);
  const clstream::Vectors<double> vectors;
  CHECK(count_distinct_results([&] {
          return bits_of(std::vector{vectors.sum(x), vectors.dot(x, x), vectors.norm(x)});
        }) == 1);
}

TEST_CASE("C++ takes spans, strides and factors on the device") {
  const clstream::Buffer x(std::vector<Number>{{0, 1}, 9, 2, 9, -3});
  const clstream::Buffer<Number> y(3);
  const clstream::Buffer<Number> sum(1);
  const clstream::Vectors<Number> vectors;
  vectors.copy({x, 2}, y);
  CHECK(vectors.dot(y, y) == 14.0);
  CHECK(vectors.unconjugated_dot(y, y) == 12.0);
  vectors.sum(y, sum.data());
  vectors.axpy({2, sum.data()}, {x, 2}, y);
  vectors.axpby(1, {x, 2}, -1, y);
  vectors.scale({1, nullptr, sum.data()}, y);
  CHECK(y.to_vector() == std::vector<Number>{{0, -2}, -4, 6});
  CHECK(vectors.largest(y).index == 2);
  CHECK_THROWS_WITH(vectors.copy(x, y), doctest::Contains("5 and 3"));
}

TEST_CASE("bad vectors are refused, and nothing changes") {
  const std::vector<double> before{1, 2, 3, 4, 5, 6};
  const OnDevice memory(before);
  double* const x = memory.get();
  const clstream_type type = CLSTREAM_DOUBLE;
  check_refusal(clstream_vector_copy(nullptr, type, 3, x, 1, x + 2, 1), {"overlap", "3 elements"});
  check_refusal(clstream_vector_copy(nullptr, type, 2, x, 1, x, 2), {"overlap", "1 and 2"});
  check_refusal(clstream_vector_scale(nullptr, type, 3, twice, x, 3), {"out of range", "56 bytes"});
  check_refusal(clstream_vector_scale(nullptr, type, 3, twice, x, -1), {"stride", "-1"});
  check_refusal(clstream_vector_scale(nullptr, type, SIZE_MAX / 4, twice, x, 1), {"no memory"});
  check_refusal(clstream_vector_scale(nullptr, type, 3, {{1, 0}, x + 4, nullptr}, x, 2), {"times", "written"});
  check_refusal(clstream_vector_scale(nullptr, type, 3, {{1, 0}, nullptr, before.data()}, x, 2), {"over", "host"});
  check_refusal(clstream_vector_scale(nullptr, type, 3, {{1, 2}, nullptr, nullptr}, x, 1), {"imaginary"});
  check_refusal(clstream_vector_sum(nullptr, clstream_type(0), 3, x, 1, x), {"clstream_type"});
  check_refusal(clstream_vector_sum(nullptr, type, 3, x, 1, nullptr), {"result", "null"});
  check_refusal(clstream_vector_sum(nullptr, type, 3, x, 1, x + 6), {"result", "out of range"});
  CHECK(memory.read() == before);
  OK(clstream_vector_copy(nullptr, type, 3, x, 2, x + 1, 2));
  CHECK(memory.read() == std::vector<double>{1, 1, 3, 3, 5, 5});
}

TEST_SUITE_END();
