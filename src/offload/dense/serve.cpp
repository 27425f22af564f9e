#include "offload/dense/serve.hpp"

#include "offload/dense/exchange.hpp"
#include "offload/dense/request.hpp"
#include "offload/offer.hpp"
#include "offload/staging.hpp"
#include "ops/dense/on_device.hpp"
#include "ops/dense/residual.hpp"
#include "ops/dense/sample.hpp"
#include "ops/dense/steps.hpp"

namespace clstream::core::dense {
namespace {

class RoundTrip {
public:
  explicit RoundTrip(Device& device) : stream_(device, "dense"), memory_(device) {}

  // Replaces the whole matrices that the problem writes.
  void solve(const Problem& on_host) {
    CopyThreads threads(static_cast<double>(on_host.bytes()));
    const Staging staging(*stream_, std::bind_front(&CopyThreads::for_each, &threads));
    const auto route = [&](int operand) { return Route::in_parcels(on_host.matrices[operand].as_rows()); };
    Problem on_device = on_host;
    for (const int i : on_host.operands()) {
      on_device.matrices[i].data = memory_.take(packed_bytes(on_host.matrices[i]));
      if (on_host.use_of(i).is_read) staging.upload(route(i), on_device.matrices[i].data);
    }
    solve_on_device(*stream_, on_device);
    for (const int i : on_host.operands()) {
      if (on_host.use_of(i).is_written) staging.download(route(i), on_device.matrices[i].data, {});
    }
    memory_.end_call();
  }

private:
  OpenStream stream_;
  Workspace memory_;
};

// Below that, asking would take longer than the copies.
void require_room_on_host(const Call& call, int copies) {
  const double bytes = 1.0 * copies * static_cast<double>(call.problem.bytes());
  if (bytes > 1e8 && bytes > share_of_node(call) * static_cast<double>(spare_host_bytes()))
    throw Declined(Reason::too_large);
}

// What the original makes of such numbers, only it knows.
void solve_aside(Device& device, const Call& call, Exchange& exchange) try {
  device.require_alive();  // a forked child would gather into its parent's memory
  require_room_on_host(call, 1);
  refuse_wait_in_host_function();
  const Problem& whole = exchange.gather_inputs();
  with_pooled<RoundTrip>(device, [&](RoundTrip& trip) { trip.solve(whole); });
} catch (const BadNumbers&) {
  throw Declined(Reason::unservable);
}

// Values that were not chosen set the scale too, and the diagonal is a lower bound of the largest.
double difference_of_values(const Problem& inputs, const Matrix& ours, const Matrix& theirs) {
  double scale = 0;
  for (int64_t i = 0; inputs.routine == Routine::heev && i < inputs.order(); ++i)
    scale = std::max(scale, std::abs(*reinterpret_cast<const double*>(inputs.matrices[Problem::a].at(i, i))));
  return difference_between({.rows = ours.as_rows(), .scale = scale}, {theirs.data, packed_bytes(theirs)}).relative;
}

// Results that both solve the problem as we have read it agree as far as its condition allows. An original may be asked
// for less exact eigenvectors, so of an eigenproblem only its values count.
Difference verify(const Call& call, Exchange& exchange) {
  require_room_on_host(call, 2);
  const Problem& whole = exchange.whole();
  const HostCopy ours = HostCopy::of(whole.matrices);
  const HostCopy given = HostCopy::of(exchange.gather_inputs().matrices);
  Problem inputs = whole;
  inputs.matrices = given.matrices();
  exchange.run_original();
  exchange.gather_results();
  const double of_original = whole.is_eigenproblem() ? difference_of_values(inputs, ours.matrices()[Problem::values],
                                                                            whole.matrices[Problem::values])
                                                     : residual_of(inputs, whole.matrices);
  ours.copy_to(whole.matrices);
  const double largest = std::max(of_original, residual_of(inputs, ours.matrices()));
  return {largest, largest <= Result{}.tolerance};
}

}  // namespace

bool serve(Part& part, const Call& call) {
  const InsideCall inside;
  Exchange exchange(call);
  if (!call.ranks.is_first()) {
    Job::get().tally_of(part);  // the first rank counts for this one too
    exchange.follow();
    return exchange.has_scattered();
  }
  offer(part, {.request = request_for(call),
               .on_host = [&] { exchange.run_original(); },
               .on_device = [&](Device& device) { solve_aside(device, call, exchange); },
               .verify = [&] { return verify(call, exchange); },
               .deliver = [&] { exchange.scatter_results(); }});
  exchange.end();
  return exchange.has_scattered();
}

}  // namespace clstream::core::dense
