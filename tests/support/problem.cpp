#include "problem.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace {

size_t real_bytes(clstream_type type) { return is_single(type) ? sizeof(float) : sizeof(double); }

template <class Real>
Bytes encode_as(const std::vector<Number>& numbers, bool complex) {
  std::vector<Real> reals;
  for (const Number& number : numbers) {
    reals.push_back(static_cast<Real>(number.real()));
    if (complex) reals.push_back(static_cast<Real>(number.imag()));
  }
  const auto* bytes = reinterpret_cast<const unsigned char*>(reals.data());
  return {bytes, bytes + reals.size() * sizeof(Real)};
}

template <class Real>
std::vector<Number> decode_as(const Bytes& bytes, bool complex) {
  std::vector<Real> reals(bytes.size() / sizeof(Real));
  std::memcpy(reals.data(), bytes.data(), bytes.size());
  std::vector<Number> numbers;
  for (size_t i = 0; i < reals.size(); i += complex ? 2 : 1) numbers.emplace_back(reals[i], complex ? reals[i + 1] : 0);
  return numbers;
}

// Makes the blocks of one operand as tasks ask for them.
class BlockMaker {
public:
  BlockMaker(std::vector<Number>& values, Number gap, clstream_type type, std::mt19937& random)
      : values_(values), gap_(gap), type_(type), random_(random) {}

  int offset_of(int row, int column, int elements) {
    const auto [place, is_new] = offsets_.try_emplace({row, column});
    if (is_new) {
      values_.insert(values_.end(), random_() % 3, gap_);
      place->second = static_cast<int>(values_.size());
      for (int i = 0; i < elements; ++i) values_.push_back(random_number(type_, random_));
    }
    return place->second;
  }

private:
  std::vector<Number>& values_;
  Number gap_;
  clstream_type type_;
  std::mt19937& random_;
  std::map<std::pair<int, int>, int> offsets_;
};

void arrange(std::vector<clstream_task>& tasks, Order order, std::mt19937& random) {
  if (order == Order::shuffled) return;
  std::ranges::stable_sort(tasks, {}, &clstream_task::c);
  if (order != Order::short_runs) return;
  for (size_t i = 0; i + 6 <= tasks.size(); i += 3) {
    const size_t other = i + 3 + random() % (tasks.size() - i - 5);
    std::swap_ranges(&tasks[i], &tasks[i] + 3, &tasks[other]);
  }
}

// Spelt out, because std::complex's own product goes out of its way to rescue infinities.
Number times(Number x, Number y, bool complex) {
  if (!complex) return x.real() * y.real();
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

double magnitude(Number x) { return std::abs(x.real()) + std::abs(x.imag()); }

struct Expected {
  Number value;
  double magnitudes;  // the sum over all terms, which bounds the rounding
  double terms = 0;
};

std::vector<Expected> reference(const Problem& problem) {
  const Recipe& recipe = problem.recipe;
  const bool complex = is_complex(recipe.type);
  std::vector<Expected> c;
  c.reserve(problem.c.size());
  for (const Number& value : problem.c) c.push_back({value, magnitude(value)});
  for (const clstream_task& task : problem.tasks) {
    const bool transposed = std::max(task.n, task.k) <= recipe.transposed_up_to;
    for (int j = 0; j < task.n; ++j) {
      for (int l = 0; l < task.k; ++l) {
        const Number b = problem.b[task.b + (transposed ? l * task.n + j : j * task.k + l)];
        for (int i = 0; i < task.m; ++i) {
          const Number product = times(problem.a[task.a + l * task.m + i], b, complex);
          Expected& sum = c[task.c + j * task.m + i];
          sum.value += recipe.alpha.imag() == 0 ? recipe.alpha.real() * product : times(recipe.alpha, product, true);
          sum.magnitudes += magnitude(recipe.alpha) * magnitude(product);
          sum.terms += 1;
        }
      }
    }
  }
  return c;
}

bool agrees(double actual, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  return actual == expected || (std::isfinite(expected) && std::abs(actual - expected) <= tolerance);
}

int layout_of(const Recipe& recipe) { return recipe.transposed_up_to > 0 ? CLSTREAM_BATCH_B_TRANSPOSED : 0; }
clstream_scalar alpha_of(const Recipe& recipe) { return {recipe.alpha.real(), recipe.alpha.imag()}; }

}  // namespace

bool is_single(clstream_type type) { return type == CLSTREAM_FLOAT || type == CLSTREAM_COMPLEX_FLOAT; }

bool is_complex(clstream_type type) { return type == CLSTREAM_COMPLEX_FLOAT || type == CLSTREAM_COMPLEX_DOUBLE; }

size_t element_bytes(clstream_type type) { return real_bytes(type) * (is_complex(type) ? 2 : 1); }

Bytes encode(const std::vector<Number>& numbers, clstream_type type) {
  return is_single(type) ? encode_as<float>(numbers, is_complex(type)) : encode_as<double>(numbers, is_complex(type));
}

std::vector<Number> decode(const Bytes& bytes, clstream_type type) {
  return is_single(type) ? decode_as<float>(bytes, is_complex(type)) : decode_as<double>(bytes, is_complex(type));
}

Number random_number(clstream_type type, std::mt19937& random) {
  const auto draw = [&]() -> double {
    return is_single(type) ? std::uniform_real_distribution<float>(-1, 1)(random)
                           : std::uniform_real_distribution<double>(-1, 1)(random);
  };
  const double real = draw();
  return {real, is_complex(type) ? draw() : 0};
}

Problem::Problem(Recipe recipe_) : recipe(std::move(recipe_)) {
  std::mt19937 random(recipe.seed);
  BlockMaker a_blocks(a, {NAN, NAN}, recipe.type, random);
  BlockMaker b_blocks(b, {NAN, NAN}, recipe.type, random);
  BlockMaker c_blocks(c, 7, recipe.type, random);
  const int side = recipe.order == Order::one_c ? 1 : 1 + static_cast<int>(std::sqrt(recipe.count / 6));
  const auto draw = [&](size_t limit) { return static_cast<int>(random() % limit); };
  const auto size_of = [&](const std::vector<int>& sizes, int index) { return sizes[index % sizes.size()]; };
  for (int t = 0; t < recipe.count; ++t) {
    const int row = draw(side);
    const int column = draw(side);
    const int inner = draw(std::max<size_t>(recipe.k.size(), 5));
    const int m = size_of(recipe.m, row);
    const int n = size_of(recipe.n, column);
    const int k = size_of(recipe.k, inner);
    tasks.push_back({m, n, k, a_blocks.offset_of(row, inner, m * k), b_blocks.offset_of(inner, column, k * n),
                     c_blocks.offset_of(row, column, m * n)});
  }
  arrange(tasks, recipe.order, random);
}

std::vector<clstream_offsets> Problem::offsets(int index_base) const {
  std::vector<clstream_offsets> entries;
  entries.reserve(tasks.size());
  for (const clstream_task& task : tasks) {
    entries.push_back({task.a + index_base, task.b + index_base, task.c + index_base});
  }
  return entries;
}

Problem Problem::with_rounding() const {
  Problem rounding = *this;
  for (Number& number : rounding.a) number /= 3;
  for (Number& number : rounding.b) number /= 3;
  return rounding;
}

void Problem::check_result(const Bytes& result) const {
  const auto actual = decode(result, recipe.type);
  const auto expected = reference(*this);
  REQUIRE(actual.size() == expected.size());
  const double epsilon = is_single(recipe.type) ? 0x1p-23 : 0x1p-52;
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto [value, magnitudes, terms] = expected[i];
    const double tolerance = terms == 0 ? 0 : epsilon * (4 + terms) * magnitudes;
    if (agrees(actual[i].real(), value.real(), tolerance) && agrees(actual[i].imag(), value.imag(), tolerance))
      continue;
    FAIL("element ", i, " of C is ", actual[i], " and not ", value, "; type ", recipe.type, ", first shape ",
         tasks[0].m, "x", tasks[0].n, "x", tasks[0].k, ", count ", recipe.count, ", seed ", recipe.seed);
  }
}

Operands::Operands(const Problem& problem, clstream_device* device)
    : a(encode(problem.a, problem.recipe.type), 1 * real_bytes(problem.recipe.type), device),
      b(encode(problem.b, problem.recipe.type), 2 * real_bytes(problem.recipe.type), device),
      c(encode(problem.c, problem.recipe.type), 3 * real_bytes(problem.recipe.type), device) {}

clstream_status queue_mixed(clstream_stream* stream, const Problem& problem, const Operands& operands) {
  const Recipe& recipe = problem.recipe;
  return clstream_batch_multiply_mixed(stream, recipe.type, layout_of(recipe), alpha_of(recipe), operands.a.get(),
                                       operands.b.get(), operands.c.get(), problem.tasks.data(), recipe.count);
}

void queue_problem(clstream_stream* stream, const Problem& problem, const Operands& operands) {
  const Recipe& recipe = problem.recipe;
  if (recipe.m.size() * recipe.n.size() * recipe.k.size() > 1) {
    OK(queue_mixed(stream, problem, operands));
    return;
  }
  const int index_base = static_cast<int>(recipe.seed % 2);
  OK(clstream_batch_multiply(stream, recipe.type, layout_of(recipe) | (index_base * CLSTREAM_BATCH_ONE_BASED),
                             recipe.m[0], recipe.n[0], recipe.k[0], alpha_of(recipe), operands.a.get(),
                             operands.b.get(), operands.c.get(), problem.offsets(index_base).data(), recipe.count));
}

Bytes product_of(const Problem& problem) {
  const Operands operands(problem);
  queue_problem(nullptr, problem, operands);
  return operands.c.read();
}

void solve_and_check(const Problem& problem, clstream_device* device) {
  const TestStream stream(device);
  const Operands operands(problem, device);
  queue_problem(stream, problem, operands);
  problem.check_result(operands.c.read(stream));
}
