#include "library.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <tuple>

namespace {

// Where a row or column lies on this rank, or -1.
int own_index(int index, int block, int first_rank, int ranks, int rank) {
  return (index / block + first_rank) % ranks == rank ? index / block / ranks * block + index % block : -1;
}

}  // namespace

Library::Library() {
  const std::string name = std::getenv("LIBRARY");
  REQUIRE_MESSAGE(dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr, std::string(dlerror()));
  has_wide_integers = name.find("64") != std::string::npos;
  const char* const grid = std::getenv("GRID");
  is_distributed = grid != nullptr;
  if (!is_distributed) return;
  Fortran()(&row, &rows).call("blacs_pinfo_");
  Fortran()(-1, 0, &context).call("blacs_get_");
  Fortran()(&context, 'R', grid[0] - '0', grid[2] - '0').call("blacs_gridinit_");
  Fortran()(context, &rows, &columns, &row, &column).call("blacs_gridinfo_");
}

Library::~Library() {
  if (is_distributed) Fortran()(0).call("blacs_exit_");
}

// Calls visit(index in `own`, index in `whole`).
void Held::for_each_own_real(const auto& visit) const {
  const size_t reals = whole.is_complex ? 2 : 1;
  for (int j = 0; j < whole.columns; ++j) {
    const int own_j = own_index(j, descriptor[5], descriptor[7], library.columns, library.column);
    for (int i = 0; own_j >= 0 && i < whole.rows; ++i) {
      const int own_i = own_index(i, descriptor[4], descriptor[6], library.rows, library.row);
      for (size_t part = 0; own_i >= 0 && part < reals; ++part)
        visit(whole.at(own_i, own_j) + part, whole.at(i, j) + part);
    }
  }
}

Held::Held(const Library& library, Stored whole, int block, bool starts_at_first)
    : library(library),
      whole(std::move(whole)),
      descriptor{1,
                 library.context,
                 this->whole.rows,
                 this->whole.columns,
                 block,
                 block,
                 starts_at_first ? 0 : library.rows - 1,
                 starts_at_first ? 0 : library.columns - 1,
                 this->whole.ld},
      own(this->whole.reals.size(), NAN) {
  for_each_own_real([&](size_t here, size_t there) { own[here] = this->whole.reals[there]; });
}

Dense Held::read() const {
  Stored now = whole;
  std::vector<double> rest = own;
  std::vector<double> sums(own.size());
  for_each_own_real([&](size_t here, size_t there) { sums[there] = std::exchange(rest[here], NAN); });
  CHECK(std::ranges::all_of(rest, [](double real) { return std::isnan(real); }));
  const auto size = static_cast<int>(sums.size());
  if (library.is_distributed) Fortran()(library.context, 'A', ' ', size, 1, sums, size, -1, -1).call("dgsum2d_");
  for (int j = 0; j < whole.columns; ++j)
    std::copy(sums.data() + whole.at(0, j), sums.data() + whole.at(whole.rows, j), now.reals.data() + whole.at(0, j));
  return now.read();
}

void Fortran::add(Held& matrix) {
  add(matrix.own);
  matrix.library.is_distributed ? (*this)(matrix.first_row, 1, matrix.descriptor.data()) : (*this)(matrix.whole.ld);
}

// The words past the arguments serve as the lengths of the letters.
void Fortran::call(const std::string& name) {
  void* const function = dlsym(RTLD_DEFAULT, name.c_str());
  REQUIRE_MESSAGE(function != nullptr, name);
  std::array<uintptr_t, 28> words{};
  words.fill(1);
  std::ranges::transform(words_, words.begin(), [](void* word) { return reinterpret_cast<uintptr_t>(word); });
  std::apply([&](auto... each) { reinterpret_cast<void (*)(decltype(each)...)>(function)(each...); }, words);
}
