// Stands for the transforms of a libcp2k without GPU support, under gfortran's names.
#pragma once

#include "mock_host.hpp"

namespace mock {

struct Grid {
  bool is_local;
  std::vector<int> points, mirrors;  // of each wave
};

template <int rank>
struct Field {
  FortranArray<rank> array;
  const Grid* grid;
};

}  // namespace mock

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
// The grid is the caller's own.
void __pw_grids_MOD_pw_grid_create_local(mock::Grid** grid);
// Both copy the answer that the test has given.
void __pw_methods_MOD_fft_wrap_pw1pw2_r3d_c1d_rs_gs(const mock::Field<3>* from, mock::Field<1>* to, const int* debug);
void __pw_methods_MOD_fft_wrap_pw1pw2_c1d_r3d_gs_rs(const mock::Field<1>* from, mock::Field<3>* to, const int* debug);
}
// NOLINTEND(bugprone-reserved-identifier)
