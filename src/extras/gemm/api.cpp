// gemm.h.
#include <clstream/gemm.h>

#include "entry.hpp"
#include "gemm/hybrid.hpp"
#include "gemm/on_device.hpp"
#include "gemm/on_host.hpp"

using namespace clstream::extras;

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

void require_apart_from_c(const Matrix& read, const char* role, const Matrix& c) {
  const size_t bytes = c.element_bytes;
  require(clstream_pieces_overlap(read.data, read.rows * bytes, read.ld * bytes, read.columns, c.data, c.rows * bytes,
                                  c.ld * bytes, c.columns) == 0,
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

void queue_checked(clstream_stream* stream, const Gemm& gemm) {
  clstream_device* device = nullptr;
  validate(gemm, [&](const Matrix& matrix, const char* role) {
    const Location found = locate(matrix.data, matrix.reach_bytes(), role);
    require(found.offset_bytes % real_bytes_of(gemm.type) == 0, "{} is not aligned to {} bytes", role,
            real_bytes_of(gemm.type));
    require(device == nullptr || found.device == device, "{} and C are on different devices", role);
    device = found.device;
  });
  if (!gemm.changes_c()) return;
  const auto name = [&] { return gemm.name(); };
  reported(device, stream, name, gemm.flops(), [&] { multiply_on_device(device, stream, gemm); });
}

}  // namespace

clstream_status clstream_gemm(clstream_stream* stream, clstream_type type, char op_a, char op_b, int m, int n, int k,
                              clstream_scalar alpha, const void* a, int lda, const void* b, int ldb,
                              clstream_scalar beta, void* c, int ldc) {
  return guarded(__func__, [&] {
    const Gemm gemm{
        type, op_a, op_b, m, n, k, scalar_of(type, alpha, "alpha"), a, lda, b, ldb, scalar_of(type, beta, "beta"),
        c,    ldc};
    queue_checked(stream, gemm);
  });
}

clstream_status clstream_herk(clstream_stream* stream, clstream_type type, char triangle, char op, int n, int k,
                              double alpha, const void* a, int lda, double beta, void* c, int ldc) {
  return guarded(__func__, [&] {
    const bool is_lower = triangle == 'L' || triangle == 'l';
    require(is_lower || triangle == 'U' || triangle == 'u', "the triangle is {:?}, and neither L nor U", triangle);
    const char other_op = Gemm::is_plain(op) ? 'C' : 'N';
    const Gemm gemm{type,
                    op,
                    other_op,
                    n,
                    n,
                    k,
                    scalar_of(type, {alpha, 0}, "alpha"),
                    a,
                    lda,
                    a,
                    lda,
                    scalar_of(type, {beta, 0}, "beta"),
                    c,
                    ldc,
                    {.side = is_lower ? 1 : -1}};
    require(components_of(type) == 1 || Gemm::is_plain(op) || Gemm::is_conjugate(op),
            "the op is {:?}, but for complex numbers must be N or C", op);
    queue_checked(stream, gemm);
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
