// The steps that all dense algorithms are made of, for one call on one stream.
#pragma once

#include "ops/buffer.hpp"
#include "ops/dense/kernels.hpp"
#include "ops/dense/problem.hpp"

namespace clstream::core::dense {

// Device memory that serves one call after another, since each allocation is a wait.
class Workspace {
public:
  explicit Workspace(Device& device) : device_(device) {}

  // It lasts until the call's end. The contents are undefined.
  std::byte* take(size_t bytes);
  // Large buffers are freed, since other processes may need the room.
  void end_call();

private:
  Device& device_;
  std::vector<Buffer<std::byte>> buffers_;
  size_t taken_ = 0;
};

struct Factor {
  Matrix matrix;
  char op = 'N';
};

class Steps {
public:
  Steps(Stream& stream, const Kernels& kernels, Workspace& workspace)
      : stream(stream), kernels(kernels), workspace_(workspace) {}

  // Without gaps, and of the call's type unless another is given.
  [[nodiscard]] Matrix new_matrix(int64_t rows, int64_t columns, std::optional<ElementType> type = {}) const;
  template <class T>
  [[nodiscard]] Span<T> new_span(size_t count) const {
    return {reinterpret_cast<T*>(workspace_.take(count * sizeof(T))), count};
  }
  // As a kernel takes it.
  [[nodiscard]] Array array_at(const std::byte* element) const;

  void copy(const Matrix& to, const Matrix& from, Picks picks = as_it_is, std::complex<double> factor = 1) const;
  // A new matrix of the same shape.
  [[nodiscard]] Matrix copy_of(const Matrix& from, Picks picks = as_it_is, double factor = 1) const;
  // C = alpha op(A) op(B) + beta C, in C's own type.
  void multiply(const Matrix& c, std::complex<double> alpha, const Factor& a, const Factor& b,
                std::complex<double> beta, Half half = Half::both) const;
  // Of any real. It waits, and throws BadNumbers if one is not finite.
  [[nodiscard]] double largest_magnitude(const Matrix& matrix, Picks picks, std::string_view role) const;
  void require_finite(const Matrix& matrix, Picks picks, std::string_view role) const {
    static_cast<void>(largest_magnitude(matrix, picks, role));
  }

  Stream& stream;
  const Kernels& kernels;

private:
  Workspace& workspace_;
};

// One of new_matrix, for a kernel that takes no offset.
inline cl_mem whole(const Matrix& matrix) { return buffer_starting_at(matrix.data); }

inline Range one_item_each(int64_t count) { return Range::covering(count, DENSE_GROUP); }
inline Range one_item_each(int64_t rows, int64_t columns) {
  return Range::covering({static_cast<size_t>(rows), static_cast<size_t>(columns), 1}, {16, 16, 1});
}

}  // namespace clstream::core::dense
