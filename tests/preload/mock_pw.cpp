#include "mock_pw.hpp"

#include <algorithm>
#include <complex>

using namespace mock;
using Complex = std::complex<double>;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-named-parameter)
extern "C" void __fft_tools_MOD_fft3d_s() {}

namespace {

void answer_on(const Grid& grid, void* result) {
  const volatile auto through_the_loader = __fft_tools_MOD_fft3d_s;
  if (grid.is_local) through_the_loader();
  std::ranges::copy(mock_answer.arrays[0], static_cast<double*>(result));
  note_mock_call(static_cast<double*>(result));
}

}  // namespace

extern "C" {

void __pw_grids_MOD_pw_grid_create_local(Grid**) {}

void __pw_methods_MOD_fft_wrap_pw1pw2_r3d_c1d_rs_gs(const Field<3>* from, Field<1>* to, const int*) {
  answer_on(*from->grid, to->array.data);
}

void __pw_methods_MOD_fft_wrap_pw1pw2_c1d_r3d_gs_rs(const Field<1>* from, Field<3>* to, const int*) {
  answer_on(*from->grid, to->array.data);
}

void __pw_methods_MOD_pw_gather_s_c1d_c3d(Field<1>* waves, const FortranArray<3>* cube, const double*) {
  std::ranges::transform(waves->grid->points, static_cast<Complex*>(waves->array.data),
                         [&](int point) { return static_cast<const Complex*>(cube->data)[point]; });
}

void __pw_methods_MOD_pw_scatter_s_c1d_c3d(const Field<1>* waves, FortranArray<3>* cube, const double*) {
  const auto* const from = static_cast<const Complex*>(waves->array.data);
  auto* const to = static_cast<Complex*>(cube->data);
  std::fill_n(to, cube->axes[2].stride * (cube->axes[2].upper - cube->axes[2].lower + 1), 0);
  for (size_t i = 0; i < waves->grid->points.size(); ++i) to[waves->grid->points[i]] = from[i];
  for (size_t i = 0; i < waves->grid->mirrors.size(); ++i) to[waves->grid->mirrors[i]] = std::conj(from[i]);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-named-parameter)
