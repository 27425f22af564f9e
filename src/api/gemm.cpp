// gemm.h.
#include <clstream/gemm.h>

#include "api/handles.hpp"
#include "base/settings.hpp"
#include "offload/gemm/on_host.hpp"
#include "offload/gemm/shared.hpp"
#include "ops/gemm/on_device.hpp"

namespace clstream::core::gemm {
namespace {

// Rounded first, so that a value which is 0 in single precision counts as 0.
std::complex<double> scalar_of(ElementType type, clstream_scalar value, const char* role) {
  type.require_fits(value, role);
  const std::complex<double> wide(value.real, value.imag);
  return type.is_double() ? wide : std::complex<double>(std::complex<float>(wide));
}

Gemm gemm_of(clstream_type code, char op_a, char op_b, int m, int n, int k, clstream_scalar alpha, const void* a,
             int lda, const void* b, int ldb, clstream_scalar beta, void* c, int ldc) {
  const ElementType type = element_type(code);
  return {type, op_a, op_b, m, n, k, scalar_of(type, alpha, "alpha"), a, lda, b, ldb, scalar_of(type, beta, "beta"),
          c,    ldc};
}

void require_apart_from_c(const Matrix& read, const char* role, const Matrix& c) {
  require(!read.as_rows().overlap(c.as_rows()),
          "{} at {}, of {} x {} with a leading dimension of {}, overlaps C at {}, of {} x {} with one of {}", role,
          fmt::ptr(read.data), read.rows, read.columns, read.ld, fmt::ptr(c.data), c.rows, c.columns, c.ld);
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
  require_apart_from_c(g.stored_a(), "A", g.stored_c());
  require_apart_from_c(g.stored_b(), "B", g.stored_c());
}

void queue_checked(clstream_stream* handle, const Gemm& gemm) {
  std::shared_ptr<Stream> stream;
  validate(gemm, [&](const Matrix& matrix, const char* role) {
    if (!stream) stream = stream_of(handle, matrix.data);
    const Array checked(stream->device(), matrix.data, gemm.type.real_bytes(), matrix.reach_bytes(), role);
  });
  if (!gemm.changes_c()) return;
  const auto name = [&] { return gemm.name(); };
  as_operation(*stream, name, gemm.flops(), [&] { multiply_on_device(*stream, gemm); });
}

// A program's own calls are no part of `clstream run`, and follow none of its flags.
Part linked_calls{"", "GEMMs"};

}  // namespace
}  // namespace clstream::core::gemm

using namespace clstream::core;
using namespace clstream::core::gemm;

clstream_status clstream_gemm(clstream_stream* stream, clstream_type type, char op_a, char op_b, int m, int n, int k,
                              clstream_scalar alpha, const void* a, int lda, const void* b, int ldb,
                              clstream_scalar beta, void* c, int ldc) {
  return guarded(__func__, [&] {
    queue_checked(stream, gemm_of(type, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
  });
}

clstream_status clstream_herk(clstream_stream* stream, clstream_type type, char triangle, char op, int n, int k,
                              double alpha, const void* a, int lda, double beta, void* c, int ldc) {
  return guarded(__func__, [&] {
    const bool is_lower = triangle == 'L' || triangle == 'l';
    require(is_lower || triangle == 'U' || triangle == 'u', "the triangle is {:?}, and neither L nor U", triangle);
    const char other_op = Gemm::is_plain(op) ? 'C' : 'N';
    Gemm gemm = gemm_of(type, op, other_op, n, n, k, {alpha, 0}, a, lda, a, lda, {beta, 0}, c, ldc);
    gemm.triangle.side = is_lower ? 1 : -1;
    require(gemm.type.is_real() || Gemm::is_plain(op) || Gemm::is_conjugate(op),
            "the op is {:?}, but for complex numbers must be N or C", op);
    queue_checked(stream, gemm);
  });
}

clstream_status clstream_gemm_host(clstream_type type, char op_a, char op_b, int m, int n, int k, clstream_scalar alpha,
                                   const void* a, int lda, const void* b, int ldb, clstream_scalar beta, void* c,
                                   int ldc) {
  return guarded(__func__, [&] {
    const Gemm gemm = gemm_of(type, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    validate(gemm, [](const Matrix& matrix, const char* role) {
      require(matrix.data != nullptr, "{} is null", role);
      require(!is_device_address(matrix.data), "{} is a device pointer, for which there is clstream_gemm", role);
    });
    const CallersBlas blas{std::bind_front(call_fortran_gemm, gemm_of_any_blas(gemm.type))};
    multiply_shared(linked_calls, gemm, blas, settings().gemm_split);
  });
}
