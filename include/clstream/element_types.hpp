// The C API's names for C++ types. It is part of clstream.hpp.
#pragma once

#include <clstream/clstream.h>

#include <complex>
#include <type_traits>
#include <utility>

namespace clstream {

template <class T>
concept BatchElement = std::is_same_v<T, float> || std::is_same_v<T, double> ||
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <BatchElement T>
constexpr clstream_type type_of = std::is_floating_point_v<T>
                                      ? (sizeof(T) == 4 ? CLSTREAM_FLOAT : CLSTREAM_DOUBLE)
                                      : (sizeof(T) == 8 ? CLSTREAM_COMPLEX_FLOAT : CLSTREAM_COMPLEX_DOUBLE);

namespace detail {

template <class T>
constexpr int type_of_number() {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return -static_cast<int>(sizeof(T));
  if constexpr (BatchElement<T>) return type_of<T>;
  return 0;
}

// It converts to numbers of one type, and to nothing else.
template <int type, size_t>
struct NumberOf {
  template <class T>
  requires(type_of_number<T>() == type) operator T() const;
};

template <class T, class... Members>
concept MadeOf = requires {
  T{Members()...};
};

template <class T, int type, size_t... i>
constexpr bool takes_numbers(std::index_sequence<i...>) {
  return MadeOf<T, NumberOf<type, i>...>;
}

// Of unions, only OpenCL's vectors, such as cl_float4, are what their first member is.
template <class T>
concept SmallAggregate = std::is_aggregate_v<T> && sizeof(T) <= 256 && (!std::is_union_v<T> || requires { &T::s; });

// An aggregate that takes as many numbers of a type as fill it has no other members.
template <class T, class Number>
constexpr bool is_filled_with() {
  constexpr size_t bytes = sizeof(T);
  if constexpr (SmallAggregate<T> && bytes % sizeof(Number) == 0)
    return takes_numbers<T, type_of_number<Number>()>(std::make_index_sequence<bytes / sizeof(Number)>());
  return false;
}

// That of T itself or of all its members, among the given numbers; or else 0.
template <class T, class... Numbers>
constexpr int type_of_numbers() {
  int type = type_of_number<T>();
  ((type = is_filled_with<T, Numbers>() ? type_of_number<Numbers>() : type), ...);
  return type;
}

// Tells the launch what the memory holds, unless that is void or has only been declared.
template <class Element>
clstream_argument typed(clstream_argument memory) {
  using T = std::remove_cv_t<Element>;
  static_assert(!std::is_same_v<T, long double> && !std::is_same_v<T, std::complex<long double>>,
                "kernels have no long double");
  if constexpr (!std::is_void_v<T> && requires { sizeof(T); }) {
    constexpr int type =
        type_of_numbers<T, char, short, int, long long, float, double, std::complex<float>, std::complex<double>>();
    return clstream_argument_typed(memory, type, sizeof(T));
  }
  return memory;
}

}  // namespace detail

}  // namespace clstream
