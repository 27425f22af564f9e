#include "cli/measure/workload.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>
#include <random>
#include <utility>

namespace clstream::cli {
namespace {

// Hands out densely packed blocks.
struct Packer {
  int64_t elements = 0;

  int add(int rows, int columns) {
    if (elements + int64_t{rows} * columns >= INT_MAX) {
      throw std::length_error("the blocks outgrow 32-bit offsets: use smaller ones, or a smaller --count");
    }
    return static_cast<int>(std::exchange(elements, elements + int64_t{rows} * columns));
  }
};

struct Layout {
  std::vector<clstream_task> tasks;
  Packer a, b, c;
};

// Sixteen products to a C, over so many blocks that few are used twice.
Layout scattered_blocks(core::Shape shape, int count, std::mt19937& random) {
  Layout layout;
  const int c_blocks = std::max(count / 16, 1);
  const int pool = 10 * c_blocks;
  for (int i = 0; i < pool; ++i) {
    layout.a.add(shape.m, shape.k);
    layout.b.add(shape.k, shape.n);
    if (i < c_blocks) layout.c.add(shape.m, shape.n);
  }
  const auto draw = [&](int blocks, int elements) { return static_cast<int>(random() % blocks) * elements; };
  const auto [m, n, k] = shape;
  for (int t = 0; t < count; ++t)
    layout.tasks.push_back({m, n, k, draw(pool, m * k), draw(pool, k * n), draw(c_blocks, m * n)});
  return layout;
}

// The first `count` products of two half-filled matrices, by summation index, then row, then column.
Layout sparse_product(const Description& description, std::mt19937& random) {
  const int side = 1 + static_cast<int>(std::cbrt(4.0 * description.count));
  std::vector<core::Shape> sizes(side, core::parse_shape(description.sizes).value_or(core::Shape{}));
  if (!core::contains(description.sizes, "x")) {
    const auto choices = parse_sizes(description.sizes);
    for (core::Shape& size : sizes) size.m = size.n = size.k = choices[random() % choices.size()];
  }
  Layout layout;
  std::vector<int> a;
  std::vector<int> b;
  std::vector<int> c;
  for (const core::Shape& row : sizes) {
    for (const core::Shape& column : sizes) {
      a.push_back(random() % 2 == 0 || a.empty() ? layout.a.add(row.m, column.k) : -1);
      b.push_back(random() % 2 == 0 || b.empty() ? layout.b.add(row.k, column.n) : -1);
      c.push_back(layout.c.add(row.m, column.n));
    }
  }
  for (int l = 0; l < side; ++l) {
    for (int at = 0; at < side * side && std::ssize(layout.tasks) < description.count; ++at) {
      const int i = at / side;
      const int j = at % side;
      const clstream_task task{sizes[i].m, sizes[j].n, sizes[l].k, a[i * side + l], b[l * side + j], c[at]};
      if (task.a >= 0 && task.b >= 0) layout.tasks.push_back(task);
    }
  }
  return layout;
}

template <class Real>
Workload::Values random_values(size_t reals, unsigned seed) {
  Workload::Values values(reals * sizeof(Real));
  std::minstd_rand random(seed);
  std::generate_n(reinterpret_cast<Real*>(values.data()), reals,
                  [&] { return static_cast<Real>(0x1p-30 * random() - 1); });
  return values;
}

// Compares C x with C0 x + the sum of A (B x), for a fixed x. That involves every element, at a small part of the cost.
template <class Element>
bool passes_check(const Workload& workload, const Workload::Values& result, bool b_transposed) {
  using Sum = Wide<Element>;
  constexpr auto type = core::ElementType::of<Element>();
  constexpr double tolerance = type.is_double() ? 1e-13 : 1e-6 * type.components;
  const auto elements = [](const Workload::Values& values) { return reinterpret_cast<const Element*>(values.data()); };
  const auto x = [](int j) { return 1 + 0.01 * (j * 37 % 101); };
  struct Balance {
    std::vector<Sum> rows;
    double terms = 0;
  };
  std::map<int, Balance> balances;
  for (const clstream_task& task : workload.tasks) {
    auto& [rows, terms] = balances[task.c];
    if (rows.empty()) {
      rows.resize(task.m);
      for (int e = 0; e < task.m * task.n; ++e) {
        rows[e % task.m] += (Sum(elements(workload.c)[task.c + e]) - Sum(elements(result)[task.c + e])) * x(e / task.m);
      }
    }
    for (int l = 0; l < task.k; ++l) {
      Sum b_x = 0;
      const Element* b = elements(workload.b) + task.b;
      for (int j = 0; j < task.n; ++j) b_x += Sum(b[b_transposed ? l * task.n + j : j * task.k + l]) * x(j);
      for (int i = 0; i < task.m; ++i) rows[i] += Sum(elements(workload.a)[task.a + l * task.m + i]) * b_x;
    }
    terms += 1.0 * task.k * std::sqrt(task.n);
  }
  return std::ranges::all_of(balances, [&](const auto& block) {
    const auto small = [&](Sum rest) { return std::abs(rest) <= tolerance * (10 + block.second.terms); };
    return std::ranges::all_of(block.second.rows, small);
  });
}

}  // namespace

std::vector<int> parse_sizes(const std::string& text) {
  constexpr int largest = 4096;
  std::vector<int> sizes;
  for (const std::string_view word : core::split(text, ",;- \t\r\n"))
    sizes.push_back(core::parse_number(word).value_or(0));
  const bool range = core::contains(text, "-");
  const auto in_range = [&](int size) { return size >= 1 && size <= largest; };
  if (sizes.empty() || !std::ranges::all_of(sizes, in_range) ||
      (range && (sizes.size() != 2 || sizes[0] > sizes[1] || !core::contains(core::trimmed(text).substr(1), "-")))) {
    throw std::invalid_argument("\"" + text +
                                "\" is neither a list of sizes (5,13) nor a range (1-32), from 1 to 4096");
  }
  if (range) {
    sizes.resize(sizes[1] - sizes[0] + 1);
    std::iota(sizes.begin(), sizes.end(), sizes[0]);
  }
  return sizes;
}

Workload::Workload(const Description& description) : type(description.type) {
  std::mt19937 random(description.count);
  Layout layout = description.order == "scatter" ? scattered_blocks(description.shape(), description.count, random)
                                                 : sparse_product(description, random);
  tasks = std::move(layout.tasks);
  if (description.order == "shuffled") std::ranges::shuffle(tasks, random);
  if (description.order == "product" || description.order == "scatter")
    std::ranges::stable_sort(tasks, {}, &clstream_task::c);
  const core::ElementType element = core::element_type(type);
  const auto values = element.is_double() ? random_values<double> : random_values<float>;
  a = values(layout.a.elements * element.components, random());
  b = values(layout.b.elements * element.components, random());
  c = values(layout.c.elements * element.components, random());
}

double Workload::flops() const {
  double sum = 0;
  for (const clstream_task& task : tasks) sum += core::element_type(type).flops(task);
  return sum;
}

double Workload::bytes() const {
  std::map<std::pair<char, int>, double> blocks;
  for (const clstream_task& task : tasks) {
    blocks[{'a', task.a}] = 1.0 * task.m * task.k;
    blocks[{'b', task.b}] = 1.0 * task.k * task.n;
    blocks[{'c', task.c}] = 1.0 * task.m * task.n;
  }
  double elements = 0;
  for (const auto& block : blocks) elements += block.second;
  return elements * static_cast<double>(core::element_type(type).bytes());
}

bool Workload::is_solved_by(const Values& result, bool b_transposed) const {
  return with_number(type, [&]<class Number>(Number) { return passes_check<Number>(*this, result, b_transposed); });
}

}  // namespace clstream::cli
