#include "preload/dense_arguments.hpp"

#include "offload/attempt.hpp"
#include "offload/dense/serve.hpp"
#include "offload/host_threads.hpp"
#include "preload/next_blas.hpp"
#include "preload/next_symbol.hpp"
#include "preload/run_member.hpp"

namespace clstream::core::dense {
namespace {

// A few milliseconds of one core's, which a trip to the device takes at least.
constexpr double least_flops_unless_forced = 5e7;

}  // namespace

Arguments::Arguments(Part& part, const Caught& caught, const Words& words)
    : part_(part),
      words_(&words),
      is_distributed_(caught.name[0] == 'p'),
      type_{Precision::fp64, caught.name[is_distributed_ ? 1 : 0] == 'z' ? 2 : 1},
      call_{caught.name, [&](const char* name) { return next_symbol(caught, name); },
            [&] { core::pass_on(next_of(caught), words); }} {}

void Arguments::borrow(const Words& words) { words_ = &words, next_ = 0, is_distributed_ = true; }

int Arguments::integer() { return *static_cast<const int*>(integers_.at(integer_count_++) = pointer()); }

std::complex<double> Arguments::scalar() {
  const auto* const reals = static_cast<const double*>(pointer());
  return {reals[0], type_.is_real() ? 0 : reals[1]};
}

// A team of threads that each make such calls would queue for the device, and then wait for its last member.
bool Arguments::take(const Problem& problem) {
  call_.problem = problem;
  const bool is_forced = part_.mode == Mode::forced;
  const bool is_small = problem.order() < least_order || problem.flops() <= (is_forced ? 0 : least_flops_unless_forced);
  is_taken_ = !is_small && (is_forced || is_distributed_ || !is_in_parallel_region());
  if (!is_taken_) note_reason(part_, is_small ? Reason::too_small : Reason::in_parallel_region);
  return is_taken_;
}

void Arguments::matrix(int operand) {
  void* const data = pointer();
  if (is_distributed_) return distributed_matrix(operand, data);
  const int ld = integer();
  const Matrix& shape = call_.problem.matrices[operand];
  is_valid_here_ = is_valid_here_ && ld >= (shape.columns > 0 ? shape.rows : 1);
  call_.shares[operand] = Share::whole(data, ld);
}

// A descriptor of 64-bit integers shows a block of 0 columns here. The factorisations want square blocks, and an
// eigenproblem's two matrices distributed alike.
void Arguments::distributed_matrix(int operand, void* data) {
  const int first_row = integer();
  const int first_column = integer();
  const Distribution at = *static_cast<const Distribution*>(pointer());
  const Problem& problem = call_.problem;
  const Matrix& shape = problem.matrices[operand];
  require(at.type == 1 && first_row == 1 && first_column == 1 && at.rows >= shape.rows && at.columns >= shape.columns &&
              at.row_block > 0 && at.column_block > 0,
          "no leading part of a block-cyclic matrix");
  if (operand == Problem::a) call_.ranks = Ranks(at.context, call_.find);
  call_.shares[operand] = {static_cast<std::byte*>(data), at};
  const Distribution& of_a = call_.shares[Problem::a].distribution;
  const Ranks& ranks = call_.ranks;
  require(at.context == of_a.context && at.first_row_rank >= 0 && at.first_row_rank < ranks.rows.ranks &&
              at.first_column_rank >= 0 && at.first_column_rank < ranks.columns.ranks,
          "not distributed over the grid");
  const bool is_aligned = at.row_block == of_a.column_block && at.column_block == of_a.row_block &&
                          at.first_row_rank == of_a.first_row_rank && at.first_column_rank == of_a.first_column_rank;
  require(is_aligned || problem.has_sides(), "not aligned");
  is_valid_here_ =
      is_valid_here_ && at.ld >= std::max<int64_t>(ranks.rows.count(at.rows, at.row_block, at.first_row_rank), 1);
}

// A query has the size -1.
void Arguments::workspace(int64_t least, Kind kind) {
  outputs_.push_back({pointer(), kind, static_cast<double>(least), 1});
  is_valid_here_ = integer() >= least && is_valid_here_;
}

int64_t Arguments::queried_workspace() {
  require(is_valid_here_ && learn_width(), "the original would complain twice");
  std::complex<double> answer;
  const int64_t query = -1;
  Words words = *words_;
  words[next_] = std::bit_cast<Word>(&answer), words[next_ + 1] = std::bit_cast<Word>(&query);
  core::pass_on(call_.find(call_.entry), words);
  return static_cast<int64_t>(answer.real());
}

// A LAPACK has the integers of the BLAS that it calls.
bool Arguments::learn_width() {
  void* const dgemm = call_.find("dgemm_");
  const std::optional<bool> is_wide =
      dgemm != nullptr ? gemm::NextGemm{dgemm, gemm::BlasInterface::fortran}.has_wide_integers({}) : std::nullopt;
  is_wide_ = is_wide == true;
  return is_wide &&
         (!is_wide_ || std::all_of(integers_.begin(), integers_.begin() + integer_count_, gemm::fits_32_bits));
}

void Arguments::write(const Output& output) const {
  const auto fill = [&]<class T>(T value) { std::fill_n(static_cast<T*>(output.place), output.count, value); };
  if (output.kind == Kind::real) return fill(output.value);
  if (output.kind == Kind::complex) return fill(std::complex(output.value));
  is_wide_ ? fill(static_cast<int64_t>(output.value)) : fill(static_cast<int>(output.value));
}

void Arguments::finish() {
  if (!is_taken_) return pass_on();
  // A rank that runs without us would never answer.
  if (call_.ranks.count() > 1 && !are_all_ranks_in_run(call_.ranks.count()))
    return count_kept(part_, Reason::ranks_unknown, seconds_of([&] { pass_on(); }));
  if (!call_.ranks.all_agree(is_valid_here_ && (is_distributed_ || learn_width()))) return pass_on();
  if (!serve(part_, call_)) return;
  for (const Output& output : outputs_) write(output);
}

}  // namespace clstream::core::dense
