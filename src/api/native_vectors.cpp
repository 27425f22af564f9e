// vector.h.
#include "api/handles.hpp"
#include "ops/vectors/typed_pointer.hpp"
#include "ops/vectors/vectors.hpp"

using namespace clstream::core;

namespace {

constexpr clstream_factor factor_zero{{0, 0}, nullptr, nullptr};
constexpr clstream_factor factor_one{{1, 0}, nullptr, nullptr};

clstream_status combined(const char* call, clstream_stream* stream, clstream_type type, size_t count,
                         const clstream_factor& alpha, Strided x, const clstream_factor& beta, Strided y) {
  return guarded(call, [&] {
    combine(*stream_of(stream, count > 0 ? y.start : nullptr), {element_type(type), count, x, y}, alpha, beta);
  });
}

clstream_status reduced(const char* call, clstream_stream* stream, Reduction reduction, clstream_type type,
                        size_t count, Strided x, Strided y, void* result, long long* index = nullptr) {
  return guarded(call, [&] {
    reduce(*stream_of(stream, count > 0 ? x.start : result), reduction, {element_type(type), count, x, y}, result,
           index);
  });
}

}  // namespace

const void* clstream_factor_element(const void* device_pointer, clstream_type type) {
  return TypedPointer{device_pointer, type}.encoded();
}

clstream_status clstream_vector_copy(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                     ptrdiff_t x_stride, void* y, ptrdiff_t y_stride) {
  return combined(__func__, stream, type, count, factor_one, {x, x_stride}, factor_zero, {y, y_stride});
}

clstream_status clstream_vector_scale(clstream_stream* stream, clstream_type type, size_t count, clstream_factor beta,
                                      void* y, ptrdiff_t y_stride) {
  return combined(__func__, stream, type, count, factor_zero, {y, y_stride}, beta, {y, y_stride});
}

clstream_status clstream_vector_axpy(clstream_stream* stream, clstream_type type, size_t count, clstream_factor alpha,
                                     const void* x, ptrdiff_t x_stride, void* y, ptrdiff_t y_stride) {
  return combined(__func__, stream, type, count, alpha, {x, x_stride}, factor_one, {y, y_stride});
}

clstream_status clstream_vector_axpby(clstream_stream* stream, clstream_type type, size_t count, clstream_factor alpha,
                                      const void* x, ptrdiff_t x_stride, clstream_factor beta, void* y,
                                      ptrdiff_t y_stride) {
  return combined(__func__, stream, type, count, alpha, {x, x_stride}, beta, {y, y_stride});
}

clstream_status clstream_vector_dot(clstream_stream* stream, clstream_type type, int conjugate, size_t count,
                                    const void* x, ptrdiff_t x_stride, const void* y, ptrdiff_t y_stride,
                                    void* out_sum) {
  return reduced(__func__, stream, conjugate != 0 ? Reduction::conjugate_dot : Reduction::dot, type, count,
                 {x, x_stride}, {y, y_stride}, out_sum);
}

clstream_status clstream_vector_sum(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                    ptrdiff_t x_stride, void* out_sum) {
  return reduced(__func__, stream, Reduction::sum, type, count, {x, x_stride}, {x, x_stride}, out_sum);
}

clstream_status clstream_vector_norm(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                     ptrdiff_t x_stride, void* out_norm) {
  return reduced(__func__, stream, Reduction::norm, type, count, {x, x_stride}, {x, x_stride}, out_norm);
}

clstream_status clstream_vector_largest(clstream_stream* stream, clstream_type type, size_t count, const void* x,
                                        ptrdiff_t x_stride, void* out_magnitude, long long* out_index) {
  return reduced(__func__, stream, Reduction::largest, type, count, {x, x_stride}, {x, x_stride}, out_magnitude,
                 out_index);
}
