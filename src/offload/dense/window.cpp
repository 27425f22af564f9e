#include "offload/dense/window.hpp"

#include <cstring>

namespace clstream::core::dense {
namespace {

// It holds a column at least, and a quarter of a matrix where that is small.
size_t half_for(const Problem& problem) {
  constexpr size_t usual_bytes = 16 << 20;
  size_t bytes = 0;
  for (const Matrix& matrix : problem.matrices)
    bytes = std::max<size_t>(
        {bytes, std::min(packed_bytes(matrix) / 4, usual_bytes), size_t(matrix.rows * matrix.element_bytes)});
  return std::bit_ceil(bytes);
}

// Of whole matrices without gaps.
std::span<std::byte> bytes_of(const Strip& strip, const Problem::Matrices& matrices) {
  const Matrix& matrix = matrices[strip.operand];
  return {matrix.at(0, strip.first_column), matrix.at(0, strip.first_column + strip.columns)};
}

}  // namespace

void Window::open(Exchange& exchange) {
  const size_t bytes = 2 * half_for(exchange.problem());
  if (memory_.bytes() < bytes || (exchange.has_others() && !memory_.is_for_others())) {
    pinned_.reset();
    memory_ = Commons::create(bytes, exchange.has_others());
    pinned_.emplace(device_, memory_.data(), bytes);
  }
  exchange.open_window(memory_);
}

std::vector<Strip> Window::strips_of(const Problem& problem, bool Use::*is_wanted) const {
  const auto half = static_cast<int64_t>(memory_.bytes() / 2);
  std::vector<Strip> strips;
  for (const int i : problem.operands()) {
    const Matrix& matrix = problem.matrices[i];
    const int64_t most = half / (matrix.rows * matrix.element_bytes);
    for (int64_t first = 0; problem.use_of(i).*is_wanted && first < matrix.columns; first += most)
      strips.push_back({i, first, std::min(most, matrix.columns - first), std::ssize(strips) % 2 * half});
  }
  return strips;
}

// Each wait is for the other half.
void Window::upload(Exchange& exchange, Stream& stream, const Problem& on_device) const {
  for (const Strip& strip : strips_of(on_device, &Use::is_read)) {
    const std::span to = bytes_of(strip, on_device.matrices);
    exchange.gather(strip, Exchange::Place::program);
    stream.sync();
    upload_later(stream, to.data(), memory_.data() + strip.offset, to.size());
    stream.flush();
  }
}

void Window::download(Exchange& exchange, Stream& stream, const Problem& on_device) const {
  const std::vector<Strip> strips = strips_of(on_device, &Use::is_written);
  for (size_t i = 0; i <= strips.size(); ++i) {
    stream.sync();
    if (i < strips.size()) {
      const std::span from = bytes_of(strips[i], on_device.matrices);
      download_later(stream, memory_.data() + strips[i].offset, from.data(), from.size());
      stream.flush();
    }
    if (i > 0) exchange.set_aside(strips[i - 1]);
  }
}

HostCopy Window::gathered(Exchange& exchange, bool Use::*is_wanted, Exchange::Place from) const {
  HostCopy whole(exchange.problem().matrices);
  for (const Strip& strip : strips_of(exchange.problem(), is_wanted)) {
    const std::span to = bytes_of(strip, whole.matrices());
    exchange.gather(strip, from);
    std::memcpy(to.data(), memory_.data() + strip.offset, to.size());
  }
  return whole;
}

}  // namespace clstream::core::dense
