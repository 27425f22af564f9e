// What DBCSR's host driver is given: panels of A and B, a thread's part of C, and stacks of products.
#pragma once

#include <functional>
#include <span>

#include "base/element.hpp"
#include "ops/batch/shape.hpp"
#include "ops/rows.hpp"

namespace clstream::core::dbcsr {

// C += A B, on packed column-major blocks whose offsets count from 1.
struct Record {
  Shape shape;
  int a, b, c;
  int block;
};

struct Stack {
  std::span<const Record> records;
  Shape largest;
  bool is_uniform;

  [[nodiscard]] double flops(ElementType type) const {
    if (is_uniform) return static_cast<double>(records.size()) * type.flops(largest);
    double sum = 0;
    for (const Record& record : records) sum += type.flops(record.shape);
    return sum;
  }
};

struct HostArray {
  std::byte* data = nullptr;
  size_t elements = 0;

  [[nodiscard]] Rows as_rows(ElementType type) const { return {data, type.bytes(), type.bytes(), elements}; }
};

// Those of one thread, from its first stack of a tick to the tick's end. Later ticks overwrite the panels.
struct Operands {
  HostArray a, b;
  std::function<void(const Stack&)> multiply_on_host;
};

// The elements of each operand that a stack reaches. Its C begins at `first_c`.
struct Reach {
  size_t a = 0, b = 0, c = 0, first_c = SIZE_MAX;

  void add(const Reach& other) {
    *this = {std::max(a, other.a), std::max(b, other.b), std::max(c, other.c), std::min(first_c, other.first_c)};
  }
  static Reach of(const Stack& stack) {
    Reach reach;
    for (const Record& record : stack.records) {
      const auto [m, n, k] = record.shape;
      const auto end = [](int offset, size_t rows, size_t columns) { return offset - 1 + rows * columns; };
      reach.add({end(record.a, m, k), end(record.b, k, n), end(record.c, m, n), end(record.c, 0, 0)});
    }
    return reach;
  }
};

}  // namespace clstream::core::dbcsr
