// The part `dense`: Cholesky, triangular solves and eigenproblems of LAPACK and ScaLAPACK, and CP2K's entry to ELPA.
// Each routine is described by its arguments, in their order, with the least work arrays that the original accepts.
#include "offload/dense/request.hpp"
#include "ops/dense/letters.hpp"
#include "preload/cp2k_host.hpp"
#include "preload/dense_arguments.hpp"
#include "preload/fortran_array.hpp"
#include "preload/next_symbol.hpp"
#include "preload/parts.hpp"

namespace clstream::core {

Part dense_part{"dense", "Dense solvers",
                "the matrices were not finite, or not positive definite, and the program's own code had to say so",
                dense::usual_preparations};

namespace dense {
namespace {

template <Routine routine>
void read_factorisation(Arguments& in) {
  const bool is_lower = means_lower(in.letter());
  if (!in.take(Problem::square(routine, in.type(), is_lower, in.integer()))) return;
  in.matrix(Problem::a);
  in.output(0);
}

template <Routine routine>
void read_product(Arguments& in) {
  const bool is_left = means_left(in.letter());
  const bool is_lower = means_lower(in.letter());
  const char op = routine == Routine::hemm ? 'N' : op_meant_by(in.letter());
  const bool is_unit = routine != Routine::hemm && means_unit(in.letter());
  const int rows = in.integer();
  if (!in.take(Problem::sided(routine, in.type(), is_lower, is_left, rows, in.integer()))) return;
  Problem& problem = in.problem();
  problem.op = op, problem.is_unit = is_unit, problem.alpha = in.scalar();
  require(problem.alpha != 0.0, "there is no product");
  in.matrix(Problem::a);
  in.matrix(Problem::b);
  if (routine != Routine::hemm) return;
  problem.beta = in.scalar();
  in.matrix(Problem::c);
}

bool wants_vectors(char job) { return letter_among("NV", job, "the job") == 'V'; }

int form_of(int number) {
  require(number >= 1 && number <= 3, "there is no form {}", number);
  return number;
}

// From the triangle to the matrices.
bool read_matrices(Arguments& in, Routine routine, int form, bool with_vectors) {
  const bool is_lower = means_lower(in.letter());
  Problem problem = Problem::square(routine, in.type(), is_lower, in.integer());
  problem.form = form;
  problem.select_eigenvalues(0, problem.order(), with_vectors);
  if (!in.take(problem)) return false;
  in.matrix(Problem::a);
  if (routine == Routine::hegv) in.matrix(Problem::b);
  return true;
}

// ?heev and ?heev_2stage. The second gives only values, which programs expect to agree with the first's.
template <bool has_two_stages>
void read_heev(Arguments& in) {
  const bool with_vectors = wants_vectors(in.letter());
  require(!(has_two_stages && with_vectors), "the original knows no such job");
  if (!read_matrices(in, Routine::heev, 1, with_vectors)) return;
  in.vectors_replace_a();
  in.values();
  in.own_workspace(has_two_stages ? in.queried_workspace() : (in.type().is_real() ? 3 : 2) * in.problem().order() - 1);
  in.skip(in.type().is_real() ? 0 : 1);
  in.output(0);
}

// ?heevd and ?hegvd.
template <Routine routine>
void read_divide_and_conquer(Arguments& in) {
  const int form = routine == Routine::hegv ? form_of(in.integer()) : 1;
  const bool with_vectors = wants_vectors(in.letter());
  if (!read_matrices(in, routine, form, with_vectors)) return;
  const int64_t n = in.problem().order();
  in.vectors_replace_a();
  in.values();
  if (in.type().is_real()) {
    in.own_workspace(with_vectors ? 1 + 6 * n + 2 * n * n : 2 * n + 1);
  } else {
    in.own_workspace(with_vectors ? 2 * n + n * n : n + 1);
    in.real_workspace(with_vectors ? 1 + 5 * n + 2 * n * n : n);
  }
  in.integer_workspace(with_vectors ? 3 + 5 * n : 1);
  in.output(0);
}

// A range of values does not say beforehand how many results there are, so that stays with the original.
void read_hegvx(Arguments& in) {
  const int form = form_of(in.integer());
  const bool with_vectors = wants_vectors(in.letter());
  const bool wants_all = letter_among("AI", in.letter(), "the range") == 'A';
  if (!read_matrices(in, Routine::hegv, form, with_vectors)) return;
  const auto n = static_cast<int>(in.problem().order());
  in.skip(wants_all ? 4 : 2);
  const int first = wants_all ? 1 : in.integer();
  const int last = wants_all ? n : in.integer();
  require(1 <= first && first <= last && last <= n, "there are no eigenvalues {} to {}", first, last);
  const int count = last - first + 1;
  in.problem().select_eigenvalues(first - 1, count, with_vectors);
  in.skip(1);
  in.output(count);
  in.values();
  in.matrix(Problem::c);
  in.own_workspace(int64_t{in.type().is_real() ? 8 : 2} * n);
  in.skip(in.type().is_real() ? 1 : 2);
  in.output(0, with_vectors ? count : 0);
  in.output(0);
}

void read_pheevd(Arguments& in) {
  require(wants_vectors(in.letter()), "the original knows no other job");
  if (!read_matrices(in, Routine::heev, 1, true)) return;
  in.values();
  in.matrix(Problem::c);
  const int64_t n = in.problem().order();
  const Ranks& ranks = in.call().ranks;
  const Distribution& at = in.call().shares[Problem::a].distribution;
  const int64_t block = at.row_block;
  const int64_t rows = ranks.rows.count(n, block, at.first_row_rank);
  const int64_t columns = ranks.columns.count(n, block, at.first_column_rank);
  if (in.type().is_real()) {
    in.own_workspace(2 * n + std::max(1 + 6 * n + 2 * rows * columns, 3 * n + block * std::max<int64_t>(rows + 1, 3)));
  } else {
    in.own_workspace(n + (rows + columns + block) * block);
    in.real_workspace(1 + 9 * n + 3 * rows * columns);
  }
  in.integer_workspace(7 * n + int64_t{8} * ranks.columns.ranks + 2);
  in.output(0);
}

bool is_read(const auto& read) try { return read(), true; } catch (const Failure&) {
  return false;
}

// What an original calls while it is being timed is its own affair.
bool is_left_alone() { return dense_part.mode == Mode::off || InsideCall::is_open(); }

// Some entries are called by the million on tiny matrices, which a glance at the sizes in these places shows.
template <size_t... places>
bool is_tiny(const Words& words) {
  const bool is_so = sizeof...(places) > 0 && ((*std::bit_cast<const int*>(words[places]) < least_order) && ...);
  if (is_so) note_reason(dense_part, Reason::too_small);
  return is_so;
}

template <void (*read)(Arguments&), size_t... places_of_sizes>
void serve_as(const Caught& caught, const Words& words) {
  if (is_left_alone() || is_tiny<places_of_sizes...>(words)) return pass_on(next_of(caught), words);
  Arguments in(dense_part, caught, words);
  is_read([&] { read(in); }) ? in.finish() : in.pass_on();
}

// While it is set, it gets this thread's call of pdtrmm_, which then computes nothing.
thread_local std::function<void(const Words&)>* question = nullptr;

void serve_pdtrmm(const Caught& caught, const Words& words) {
  question != nullptr ? (*question)(words) : serve_as<read_product<Routine::trmm>>(caught, words);
}

// CP2K's matrices are private structures. Asked to multiply one by the other, it shows both to ScaLAPACK. If that call
// passed us by, it would change only the eigenvectors, which are still to be written.
bool ask_for_matrices(const Caught& caught, const Words& words, Arguments& in) {
  const auto& values = *std::bit_cast<const FortranArray<1>*>(words[2]);
  const auto count = static_cast<int64_t>(values.packed_size(sizeof(double)));
  void* const multiply = next_symbol(caught, "__cp_fm_basic_linalg_MOD_cp_fm_triangular_multiply");
  if (count == 0 || multiply == nullptr) return false;
  bool is_known = false;
  std::function<void(const Words&)> ask = [&](const Words& shown) {
    in.borrow(shown);
    in.skip(4);
    Problem problem = Problem::square(Routine::heev, {}, false, in.integer());
    problem.select_eigenvalues(0, count, true);
    in.skip(2);
    in.values_at(values.data);
    is_known =
        count <= problem.order() && in.take(problem) && is_read([&] { in.matrix(Problem::a), in.matrix(Problem::c); });
  };
  question = &ask;
  pass_on(multiply, {words[0], words[1]});
  question = nullptr;
  return is_known;
}

// cp_fm_diag_elpa(matrix, eigenvectors, eigenvalues) gives as many vectors as there is room for values.
void serve_elpa(const Caught& caught, const Words& words) {
  Arguments in(dense_part, caught, words);
  if (is_left_alone()) return in.pass_on();
  if (dense_part.mode != Mode::forced && !is_checked_cp2k(caught)) {
    const InsideCall inside;
    return count_kept(dense_part, dense_part.mode == Mode::estimate ? Reason::estimate : Reason::unknown_host,
                      seconds_of([&] { in.pass_on(); }));
  }
  ask_for_matrices(caught, words, in) ? in.finish() : in.pass_on();
}

template <void (*read)(Arguments&), size_t... places_of_sizes>
constexpr auto handler = with_words<serve_as<read, places_of_sizes...>>;

}  // namespace
}  // namespace dense

#define REAL_AND_COMPLEX(real, complex, ...)          \
  HANDLER(real) = dense::handler<dense::__VA_ARGS__>; \
  HANDLER(complex) = dense::handler<dense::__VA_ARGS__>
REAL_AND_COMPLEX(dpotrf_, zpotrf_, read_factorisation<dense::Routine::potrf>, 1);
REAL_AND_COMPLEX(dpotri_, zpotri_, read_factorisation<dense::Routine::potri>);
REAL_AND_COMPLEX(dtrsm_, ztrsm_, read_product<dense::Routine::trsm>, 4, 5);
REAL_AND_COMPLEX(dsyev_, zheev_, read_heev<false>, 2);
REAL_AND_COMPLEX(dsyev_2stage_, zheev_2stage_, read_heev<true>);
REAL_AND_COMPLEX(dsyevd_, zheevd_, read_divide_and_conquer<dense::Routine::heev>);
REAL_AND_COMPLEX(dsygvd_, zhegvd_, read_divide_and_conquer<dense::Routine::hegv>);
REAL_AND_COMPLEX(dsygvx_, zhegvx_, read_hegvx);
REAL_AND_COMPLEX(pdpotrf_, pzpotrf_, read_factorisation<dense::Routine::potrf>);
REAL_AND_COMPLEX(pdpotri_, pzpotri_, read_factorisation<dense::Routine::potri>);
REAL_AND_COMPLEX(pdtrsm_, pztrsm_, read_product<dense::Routine::trsm>);
REAL_AND_COMPLEX(pdsymm_, pzhemm_, read_product<dense::Routine::hemm>);
REAL_AND_COMPLEX(pdsyevd_, pzheevd_, read_pheevd);
HANDLER(pdtrmm_) = with_words<dense::serve_pdtrmm>;
HANDLER(pztrmm_) = dense::handler<dense::read_product<dense::Routine::trmm>>;
HANDLER(__cp_fm_elpa_MOD_cp_fm_diag_elpa) = with_words<dense::serve_elpa>;

}  // namespace clstream::core
