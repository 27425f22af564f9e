// gemm.h, over the BLAS that the library is linked with.
#include <clstream/gemm.h>

#include "entry.hpp"
#include "gemm/hybrid.hpp"
#include "gemm/on_device.hpp"
#include "gemm/on_host.hpp"

using namespace clstream::extras;

extern "C" FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;

void clstream::extras::multiply_with_blas(const Gemm& gemm) {
  call_fortran_gemm(std::array{sgemm_, dgemm_, cgemm_, zgemm_}[gemm.type - 1], gemm);
}

bool clstream::extras::is_call_read_whole() { return true; }

namespace {

// Rounded first, so that a value which is 0 in single precision counts as 0.
std::complex<double> scalar_of(clstream_type type, clstream_scalar value, const char* role) {
  require(type >= CLSTREAM_FLOAT && type <= CLSTREAM_COMPLEX_DOUBLE, "{} is no clstream_type", static_cast<int>(type));
  require(components_of(type) == 2 || value.imag == 0, "{} has the imaginary part {}, but the type is real", role,
          value.imag);
  const std::complex<double> wide(value.real, value.imag);
  return is_double(type) ? wide : std::complex<double>(std::complex<float>(wide));
}

// Calls check(matrix, role) for each one that is used, C first.
template <class Check>
void validate(const Gemm& g, const Check& check) {
  const char* objection = g.objection();
  require(objection == nullptr,
          "{}: the ops are {:?} and {:?}, m x n x k is {} x {} x {}, and lda, ldb and ldc are {}, {} and {}", objection,
          g.op_a, g.op_b, g.m, g.n, g.k, g.lda, g.ldb, g.ldc);
  if (!g.changes_c()) return;
  check(g.stored_c(), "C");
  if (!g.has_product()) return;
  check(g.stored_a(), "A");
  check(g.stored_b(), "B");
}

}  // namespace

clstream_status clstream_gemm(clstream_stream* stream, clstream_type type, char op_a, char op_b, int m, int n, int k,
                              clstream_scalar alpha, const void* a, int lda, const void* b, int ldb,
                              clstream_scalar beta, void* c, int ldc) {
  return guarded(__func__, [&] {
    const Gemm gemm{
        type, op_a, op_b, m, n, k, scalar_of(type, alpha, "alpha"), a, lda, b, ldb, scalar_of(type, beta, "beta"),
        c,    ldc};
    clstream_device* device = nullptr;
    validate(gemm, [&](const Matrix& matrix, const char* role) {
      const Location found = locate(matrix.data, matrix.reach_bytes(), role);
      require(found.offset_bytes % real_bytes_of(type) == 0, "{} is not aligned to {} bytes", role,
              real_bytes_of(type));
      require(device == nullptr || found.device == device, "{} and C are on different devices", role);
      device = found.device;
    });
    if (gemm.changes_c()) multiply_on_device(device, stream, gemm);
  });
}

clstream_status clstream_gemm_host(clstream_type type, char op_a, char op_b, int m, int n, int k, clstream_scalar alpha,
                                   const void* a, int lda, const void* b, int ldb, clstream_scalar beta, void* c,
                                   int ldc) {
  return guarded(__func__, [&] {
    const Gemm gemm{
        type, op_a, op_b, m, n, k, scalar_of(type, alpha, "alpha"), a, lda, b, ldb, scalar_of(type, beta, "beta"),
        c,    ldc};
    validate(gemm, [](const Matrix& matrix, const char* role) {
      require(matrix.data != nullptr, "{} is null", role);
      require(clstream_is_device_pointer(matrix.data) == 0, "{} is a device pointer, for which there is clstream_gemm",
              role);
    });
    static const HybridSettings settings = HybridSettings::read();
    multiply_hybrid(gemm, settings);
  });
}
