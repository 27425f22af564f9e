// A real signal's spectrum is real at the points that are their own mirror images, whatever the caller left there.
#include "against_fftw.hpp"

namespace {

constexpr std::array<double, 3> rubbish{NAN, INFINITY, -1e30};

template <class T>
void check_backward(const Plan& plan, Sizes sizes, int count, bool is_padded) {
  const int kept = sizes[0] / 2 + 1;
  const Problem<T> problem(sizes, count, {1, is_padded ? 2 * kept : sizes[0]}, {1, kept});
  for (const double imaginary : rubbish) {
    INFO(sizes[0], "x", sizes[1], "x", sizes[2], " with ", imaginary);
    Values spectrum = problem.spectrum;
    for (int i = 0; i < std::ssize(spectrum); ++i) {
      const int point = i % kept + i / kept % (sizes[1] * sizes[2]) * sizes[0];
      if (mirror_of(point, sizes) == point) spectrum[i].imag(imaginary);
    }
    const OnDevice from(laid_out<SpectrumOf<T>>(spectrum, problem.spectrum_places));
    const OnDevice apart(laid_out<T>({}, problem.signal_places));
    T* const to = is_padded ? reinterpret_cast<T*>(from.get()) : apart.get();
    OK(clstream_fft_backward(nullptr, plan.get(), from.get(), to));
    check_elements(clstream::Span(to, problem.signal_places.back() + 1).to_vector(), problem.round_trip,
                   problem.signal_places, problem.points, false);
  }
}

template <class T>
void check_own_mirrors_3d(Sizes sizes, int flags = 0) {
  check_backward<T>(make_plan<T>(clstream_fft_plan_3d, flags, sizes.data(), 2), sizes, 2, flags == CLSTREAM_FFT_PADDED);
}

template <class T>
void check_own_mirrors_of_sphere(Sizes sizes) {
  for (const double imaginary : rubbish)
    check_sphere<T>(sizes, half_of(ellipsoid(sizes, {0, 0, 0}, {99, 99, 99}), sizes), 2, 0, imaginary);
}

}  // namespace

TEST_SUITE_BEGIN("spheres_and_primes");

TEST_CASE("1D plans ignore the imaginary parts at own mirrors") {
  for (const int length : {12, 2 * 101}) {
    const clstream_fft_layout signal{1, length};
    const clstream_fft_layout spectrum{1, length / 2 + 1};
    check_backward<double>(make_plan<double>(clstream_fft_plan_1d, length, 3, signal, spectrum), {length, 1, 1}, 3,
                           false);
  }
}

TEST_CASE("3D plans ignore the imaginary parts at own mirrors") {
  check_own_mirrors_3d<double>({6, 10, 12});
  check_own_mirrors_3d<double>({6, 10, 12}, CLSTREAM_FFT_PADDED);
  check_own_mirrors_3d<double>({6, 10, 1});
  check_own_mirrors_3d<double>({1, 1, 34});
  check_own_mirrors_3d<float>({5, 3, 6});
}

TEST_CASE("spheres ignore the imaginary parts at own mirrors") {
  check_own_mirrors_of_sphere<double>({14, 11, 6});
  check_own_mirrors_of_sphere<float>({34, 6, 4});
}

TEST_SUITE_END();
