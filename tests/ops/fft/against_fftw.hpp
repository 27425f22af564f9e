// Runs plans on random data and compares every element with FFTW's result, those between the points included.
#pragma once

#include <clstream/fft.h>
#include <fftw3.h>

#include <algorithm>
#include <array>
#include <clstream/clstream.hpp>
#include <random>
#include <set>

#include "repeats.hpp"
#include "support.hpp"

using Complex = std::complex<double>;
using Values = std::vector<Complex>;
using Sizes = std::array<int, 3>;
using Places = std::vector<size_t>;  // the element of each point
using Plan = std::unique_ptr<clstream_fft_plan, decltype(&clstream_fft_destroy)>;

template <class T>
using RealOf = decltype(std::real(T{}));
template <class T>
using SpectrumOf = std::complex<RealOf<T>>;

template <class T>
Plan make_plan(auto planner, auto... arguments) {
  clstream_fft_plan* plan = nullptr;
  OK(planner(nullptr, clstream::type_of<T>, arguments..., &plan));
  return {plan, clstream_fft_destroy};
}

inline Values random_values(size_t count, bool is_real = false) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> draw(-1, 1);
  Values values(count);
  for (Complex& value : values) value = {draw(random), is_real ? 0 : draw(random)};
  return values;
}

inline Values by_fftw(Values values, Sizes sizes, int sign) {
  const int points = sizes[0] * sizes[1] * sizes[2];
  std::ranges::reverse(sizes);
  auto* data = reinterpret_cast<fftw_complex*>(values.data());
  fftw_plan plan = fftw_plan_many_dft(3, sizes.data(), static_cast<int>(values.size() / points), data, nullptr, 1,
                                      points, data, nullptr, 1, points, sign, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return values;
}

inline Places places_of(size_t length, size_t count, clstream_fft_layout layout) {
  Places places(length * count);
  for (size_t i = 0; i < places.size(); ++i) places[i] = i % length * layout.stride + i / length * layout.distance;
  return places;
}

inline Values picked(const Values& values, const Places& places) {
  Values result(places.size());
  std::ranges::transform(places, result.begin(), [&](size_t place) { return values[place]; });
  return result;
}

// The values in their places. NaN lies around them, and spoils the result if it is read.
template <class T>
std::vector<T> laid_out(const Values& values, const Places& places) {
  std::vector<T> elements(std::ranges::max(places) + 9, T(NAN));
  for (size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      elements[places[i]] = static_cast<T>(values[i].real());
    } else {
      elements[places[i]] = T(values[i]);
    }
  }
  return elements;
}

// `scale` is the size of a typical value.
template <class T>
void check_elements(const std::vector<T>& found, const Values& expected, const Places& places, double scale,
                    bool gaps_are_kept = true) {
  const double tolerance = 60 * std::numeric_limits<RealOf<T>>::epsilon() * scale;
  size_t wrong = 0;
  for (size_t i = 0; i < places.size(); ++i) wrong += !(std::abs(Complex(found[places[i]]) - expected[i]) <= tolerance);
  CHECK(wrong == 0);
  const size_t written = std::ranges::count_if(found, [](T value) { return !std::isnan(std::real(value)); });
  if (gaps_are_kept) CHECK(written == places.size());
}

template <class T>
struct Problem {
  Places signal_places, spectrum_places;
  Values signal, spectrum, round_trip;
  double points;

  Problem(Sizes sizes, int count, clstream_fft_layout signal_rows, clstream_fft_layout spectrum_rows)
      : points(sizes[0] * sizes[1] * sizes[2]) {
    constexpr bool is_real = std::is_floating_point_v<T>;
    const size_t rows = size_t(count) * sizes[1] * sizes[2];
    const size_t kept = is_real ? sizes[0] / 2 + 1 : sizes[0];
    signal_places = places_of(sizes[0], rows, signal_rows);
    spectrum_places = places_of(kept, rows, spectrum_rows);
    round_trip = signal = random_values(signal_places.size(), is_real);
    spectrum = picked(by_fftw(signal, sizes, FFTW_FORWARD), places_of(kept, rows, {1, sizes[0]}));
    for (Complex& value : round_trip) value *= points;
  }

  template <class From, class To>
  static void check_apart(auto transform, const Values& input, const Places& input_places, const Values& output,
                          const Places& output_places, double output_scale) {
    const std::vector<From> given = laid_out<From>(input, input_places);
    const OnDevice<From> from(given, 3);
    const OnDevice<To> to(laid_out<To>({}, output_places), 1);
    OK(transform(from.get(), to.get()));
    check_elements(to.read(), output, output_places, output_scale);
    CHECK(bits_of(from.read()) == bits_of(given));
  }

  void check_out_of_place(const Plan& plan) const {
    const auto forward = [&](auto... arrays) { return clstream_fft_forward(nullptr, plan.get(), arrays...); };
    const auto backward = [&](auto... arrays) { return clstream_fft_backward(nullptr, plan.get(), arrays...); };
    const double root = std::sqrt(points);
    check_apart<T, SpectrumOf<T>>(forward, signal, signal_places, spectrum, spectrum_places, root);
    check_apart<SpectrumOf<T>, T>(backward, spectrum, spectrum_places, round_trip, signal_places, points);
  }

  void check_in_place(const Plan& plan) const {
    constexpr bool is_complex = !std::is_floating_point_v<T>;
    const OnDevice<T> data(laid_out<T>(signal, signal_places), 6);
    OK(clstream_fft_forward(nullptr, plan.get(), data.get(), data.get()));
    const clstream::Span as_spectrum(reinterpret_cast<SpectrumOf<T>*>(data.get()),
                                     std::ranges::max(spectrum_places) + 1);
    check_elements(as_spectrum.to_vector(), spectrum, spectrum_places, std::sqrt(points), is_complex);
    OK(clstream_fft_backward(nullptr, plan.get(), data.get(), data.get()));
    check_elements(data.read(), round_trip, signal_places, points, is_complex);
  }
};

template <class T>
void check_1d(int length, int count, clstream_fft_layout signal, clstream_fft_layout spectrum, bool also_in_place) {
  INFO(count, " sequences of length ", length);
  const Plan plan = make_plan<T>(clstream_fft_plan_1d, length, count, signal, spectrum);
  const Problem<T> problem({length, 1, 1}, count, signal, spectrum);
  problem.check_out_of_place(plan);
  if (also_in_place) problem.check_in_place(plan);
}

template <class T>
void check_3d(Sizes sizes, int count, int flags = 0) {
  INFO(count, " grids of ", sizes[0], "x", sizes[1], "x", sizes[2]);
  const Plan plan = make_plan<T>(clstream_fft_plan_3d, flags, sizes.data(), count);
  const int kept = std::is_floating_point_v<T> ? sizes[0] / 2 + 1 : sizes[0];
  const Problem<T> problem(sizes, count, {1, flags == CLSTREAM_FFT_PADDED ? 2 * kept : sizes[0]}, {1, kept});
  problem.check_out_of_place(plan);
  if (flags == CLSTREAM_FFT_PADDED || !std::is_floating_point_v<T>) problem.check_in_place(plan);
}

// In random order, and wrapped around the edges of the grid.
inline std::vector<int> ellipsoid(Sizes sizes, std::array<double, 3> centre, std::array<double, 3> radii) {
  std::vector<int> indices;
  for (int index = 0; index < sizes[0] * sizes[1] * sizes[2]; ++index) {
    double squared = 0;
    for (int axis = 0, rest = index; axis < 3; rest /= sizes[axis++])
      squared += std::pow(std::remainder(rest % sizes[axis] - centre[axis], sizes[axis]) / radii[axis], 2);
    if (squared <= 1) indices.push_back(index);
  }
  std::ranges::shuffle(indices, std::mt19937(1));
  return indices;
}

inline int mirror_of(int index, Sizes sizes) {
  int mirror = 0;
  for (int axis = 0, step = 1; axis < 3; step *= sizes[axis++])
    mirror += (sizes[axis] - index / step % sizes[axis]) % sizes[axis] * step;
  return mirror;
}

// Of a point and its mirror image, the first is kept.
inline std::vector<int> half_of(std::vector<int> indices, Sizes sizes) {
  std::set<int> kept;
  std::erase_if(indices,
                [&](int index) { return kept.contains(mirror_of(index, sizes)) || !kept.insert(index).second; });
  return indices;
}

// A real plan is given `ignored` as the imaginary part of each point that is its own mirror image.
template <class T>
void check_sphere(Sizes sizes, std::vector<int> indices, int bands, int flags = 0, double ignored = 0.5) {
  using Coefficient = SpectrumOf<T>;
  constexpr bool is_real = std::is_floating_point_v<T>;
  INFO(indices.size(), " coefficients in ", sizes[0], "x", sizes[1], "x", sizes[2]);
  const int points = sizes[0] * sizes[1] * sizes[2];
  const int count = static_cast<int>(indices.size());
  const int distance = count + 5;
  const Places packed = places_of(count, bands, {1, distance});
  const Places whole = places_of(points, bands, {1, points});
  Values coefficients = random_values(packed.size());
  Places spread(packed.size());
  Values scattered(whole.size());
  for (size_t i = 0; i < spread.size(); ++i) {
    const size_t first = i / count * points;
    scattered[spread[i] = first + indices[i % count]] = coefficients[i];
    const size_t mirror = first + mirror_of(indices[i % count], sizes);
    if (is_real) scattered[mirror] = mirror == spread[i] ? coefficients[i].real() : std::conj(coefficients[i]);
    if (is_real && mirror == spread[i]) coefficients[i].imag(ignored);
  }
  for (int& index : indices) index += flags == CLSTREAM_FFT_ONE_BASED ? 1 : 0;
  const Plan plan = make_plan<T>(clstream_fft_plan_sphere, flags, sizes.data(), indices.data(), count);

  const auto from_sphere = [&](const Coefficient* from, T* to) {
    return clstream_fft_from_sphere(nullptr, plan.get(), bands, from, distance, to);
  };
  Problem<T>::template check_apart<Coefficient, T>(from_sphere, coefficients, packed,
                                                   by_fftw(scattered, sizes, FFTW_BACKWARD), whole, std::sqrt(count));

  const Values signal = random_values(whole.size(), is_real);
  const OnDevice<T> grids(laid_out<T>(signal, whole), 1);
  const OnDevice<Coefficient> gathered(laid_out<Coefficient>({}, packed), 3);
  OK(clstream_fft_to_sphere(nullptr, plan.get(), bands, grids.get(), gathered.get(), distance));
  check_elements(gathered.read(), picked(by_fftw(signal, sizes, FFTW_FORWARD), spread), packed, std::sqrt(points));
}
