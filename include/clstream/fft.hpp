// libclstream-fft for C++20. T is the type of the signal. See fft.h for the rules.
#pragma once

#include <clstream/fft.h>

#include <clstream/clstream.hpp>

namespace clstream {

namespace detail {

using FftPlan = Owner<clstream_fft_plan, clstream_fft_destroy>;

template <class T>
T* with_room(Span<T> span, size_t needed) {
  require(span.size() >= needed, "an array has fewer elements than the transform needs", span.size(), needed);
  return span.data();
}

}  // namespace detail

template <BatchElement T>
class Fft {
public:
  using Complex = std::complex<decltype(std::real(T{}))>;

  static Fft in_1d(int length, int count, clstream_fft_layout signal, clstream_fft_layout spectrum,
                   clstream_device* device = nullptr) {
    const auto reach = [&](size_t points, clstream_fft_layout layout) {
      return count == 0 ? 0 : (points - 1) * layout.stride + (count - size_t{1}) * layout.distance + 1;
    };
    return {
        detail::made_by<clstream_fft_plan*>(clstream_fft_plan_1d, device, type_of<T>, length, count, signal, spectrum),
        reach(length, signal), reach(spectrum_length(length), spectrum)};
  }
  static Fft in_3d(std::array<int, 3> sizes, int count = 1, int flags = 0, clstream_device* device = nullptr) {
    const size_t rows = size_t{1} * sizes[1] * sizes[2] * count;
    const size_t row = spectrum_length(sizes[0]);
    return {detail::made_by<clstream_fft_plan*>(clstream_fft_plan_3d, device, type_of<T>, flags, sizes.data(), count),
            rows * (flags == CLSTREAM_FFT_PADDED ? 2 * row : sizes[0]), rows * row};
  }
  [[nodiscard]] clstream_fft_plan* get() const noexcept { return plan_.get(); }

  void forward(Span<const T> signal, Span<Complex> spectrum, StreamView stream = {}) const {
    check(clstream_fft_forward(stream.get(), get(), detail::with_room(signal, signal_size_),
                               detail::with_room(spectrum, spectrum_size_)));
  }
  void backward(Span<const Complex> spectrum, Span<T> signal, StreamView stream = {}) const {
    check(clstream_fft_backward(stream.get(), get(), detail::with_room(spectrum, spectrum_size_),
                                detail::with_room(signal, signal_size_)));
  }

private:
  Fft(clstream_fft_plan* plan, size_t signal_size, size_t spectrum_size)
      : plan_(plan), signal_size_(signal_size), spectrum_size_(spectrum_size) {}
  static size_t spectrum_length(int length) { return std::is_same_v<T, Complex> ? length : length / 2 + 1; }

  detail::FftPlan plan_;
  size_t signal_size_, spectrum_size_;
};

// The bands' coefficients share their span equally, and so may have gaps between them.
template <BatchElement T>
class SphereFft {
public:
  using Complex = typename Fft<T>::Complex;

  SphereFft(std::array<int, 3> sizes, std::span<const int> indices, int flags = 0, clstream_device* device = nullptr)
      : plan_(detail::made_by<clstream_fft_plan*>(clstream_fft_plan_sphere, device, type_of<T>, flags, sizes.data(),
                                                  indices.data(), detail::count_of(indices.size()))),
        points_(size_t{1} * sizes[0] * sizes[1] * sizes[2]),
        index_count_(indices.size()) {}
  [[nodiscard]] clstream_fft_plan* get() const noexcept { return plan_.get(); }

  void from_sphere(int bands, Span<const Complex> coefficients, Span<T> grids, StreamView stream = {}) const {
    check(clstream_fft_from_sphere(stream.get(), get(), bands, coefficients.data(),
                                   distance(bands, coefficients.size()), detail::with_room(grids, points_ * bands)));
  }
  void to_sphere(int bands, Span<T> grids, Span<Complex> coefficients, StreamView stream = {}) const {
    check(clstream_fft_to_sphere(stream.get(), get(), bands, detail::with_room(grids, points_ * bands),
                                 coefficients.data(), distance(bands, coefficients.size())));
  }

private:
  [[nodiscard]] int distance(int bands, size_t size) const {
    if (bands <= 0) return detail::count_of(index_count_);
    detail::require(size % bands == 0, "the coefficients do not divide into the bands", size, bands);
    detail::require(size / bands >= index_count_, "a band has fewer coefficients than the sphere", size / bands,
                    index_count_);
    return detail::count_of(size / bands);
  }

  detail::FftPlan plan_;
  size_t points_, index_count_;
};

}  // namespace clstream
