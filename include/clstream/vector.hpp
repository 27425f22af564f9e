// Operations on vectors for C++20. See vector.h for the rules.
#pragma once

#include <clstream/vector.h>

#include <clstream/clstream.hpp>

namespace clstream {

// Borrows the first element of a span, and every so-manyth after it.
template <class T>
class Strided {
public:
  template <std::convertible_to<Span<T>> Elements>
  Strided(const Elements& elements, size_t stride = 1) : elements_(Span<T>(elements)), stride_(stride) {
    detail::require(stride > 0, "a stride is below the least one", stride, 1);
  }

  [[nodiscard]] T* data() const noexcept { return elements_.data(); }
  [[nodiscard]] size_t size() const noexcept { return elements_.size() > 0 ? (elements_.size() - 1) / stride_ + 1 : 0; }
  [[nodiscard]] ptrdiff_t stride() const noexcept { return static_cast<ptrdiff_t>(stride_); }

private:
  Span<T> elements_;
  size_t stride_;
};

// A number, optionally times one element on the device and over another. The number keeps double precision.
template <class T>
struct Factor {
  using Real = decltype(std::abs(T()));
  using Value = std::conditional_t<std::is_same_v<T, Real>, double, std::complex<double>>;

  // A T or a Real, such as a norm: a span of one, or a pointer. Null stands for 1, but an empty span is refused.
  class Element {
  public:
    Element(std::nullptr_t = nullptr) {}
    template <class Number>
    requires std::same_as<Number, T> || std::same_as<Number, Real> Element(const Number* pointer)
        : typed_(pointer != nullptr ? clstream_factor_element(pointer, type_of<Number>) : nullptr) {}
    template <class Number>
    Element(const Span<Number>& span) : Element(span.data()) {
      detail::require(span.size() == 1, "a factor's span does not have one element", span.size(), 1);
    }
    [[nodiscard]] const void* get() const noexcept { return typed_; }

  private:
    const void* typed_ = nullptr;
  };

  Value value;
  Element times, over;

  template <std::convertible_to<T> Number>
  Factor(Number value, Element times = {}, Element over = {})
      : value(static_cast<Value>(value)), times(times), over(over) {}
  operator clstream_factor() const { return {{std::real(value), std::imag(value)}, times.get(), over.get()}; }
};

// The operations for one type, on one stream. A reduction waits and returns its result, unless it is given a place in
// device memory for it.
template <BatchElement T>
class Vectors {
public:
  using Real = decltype(std::abs(T()));
  using In = Strided<const T>;
  using Out = Strided<T>;

  struct Largest {
    Real magnitude;
    long long index;
  };

  explicit Vectors(StreamView stream = {}) : stream_(stream.get()) {}

  void copy(In x, Out y) const {
    check(clstream_vector_copy(stream_, type, size_of(x, y), x.data(), x.stride(), y.data(), y.stride()));
  }
  void scale(Factor<T> beta, Out y) const {
    check(clstream_vector_scale(stream_, type, y.size(), beta, y.data(), y.stride()));
  }
  void axpy(Factor<T> alpha, In x, Out y) const {
    check(clstream_vector_axpy(stream_, type, size_of(x, y), alpha, x.data(), x.stride(), y.data(), y.stride()));
  }
  void axpby(Factor<T> alpha, In x, Factor<T> beta, Out y) const {
    check(clstream_vector_axpby(stream_, type, size_of(x, y), alpha, x.data(), x.stride(), beta, y.data(), y.stride()));
  }

  // The sum of conj(x) y.
  void dot(In x, In y, T* result) const { check(dot_of(1, x, y, result)); }
  void unconjugated_dot(In x, In y, T* result) const { check(dot_of(0, x, y, result)); }
  void sum(In x, T* result) const { check(clstream_vector_sum(stream_, type, x.size(), x.data(), x.stride(), result)); }
  void norm(In x, Real* result) const {
    check(clstream_vector_norm(stream_, type, x.size(), x.data(), x.stride(), result));
  }
  void largest(In x, Real* magnitude, long long* index = nullptr) const {
    check(clstream_vector_largest(stream_, type, x.size(), x.data(), x.stride(), magnitude, index));
  }

  [[nodiscard]] T dot(In x, In y) const {
    return on_host<T>([&](T* result) { dot(x, y, result); });
  }
  [[nodiscard]] T unconjugated_dot(In x, In y) const {
    return on_host<T>([&](T* result) { unconjugated_dot(x, y, result); });
  }
  [[nodiscard]] T sum(In x) const {
    return on_host<T>([&](T* result) { sum(x, result); });
  }
  [[nodiscard]] Real norm(In x) const {
    return on_host<Real>([&](Real* result) { norm(x, result); });
  }
  [[nodiscard]] Largest largest(In x) const {
    return on_host<Largest>([&](Largest* result) { largest(x, &result->magnitude, &result->index); });
  }

private:
  static constexpr clstream_type type = type_of<T>;

  static size_t size_of(const auto& x, const auto& y) {
    detail::require(x.size() == y.size(), "two vectors differ in their number of elements", x.size(), y.size());
    return x.size();
  }
  template <class Result>
  static Result on_host(const auto& reduce) {
    Result result{};
    reduce(&result);
    return result;
  }
  clstream_status dot_of(int conjugate, In x, In y, T* result) const {
    return clstream_vector_dot(stream_, type, conjugate, size_of(x, y), x.data(), x.stride(), y.data(), y.stride(),
                               result);
  }

  clstream_stream* stream_;
};

}  // namespace clstream
