#include "offload/dense/serve.hpp"

#include "offload/dense/request.hpp"
#include "offload/dense/window.hpp"
#include "offload/offer.hpp"
#include "ops/dense/on_device.hpp"
#include "ops/dense/residual.hpp"
#include "ops/dense/steps.hpp"

namespace clstream::core::dense {
namespace {

class RoundTrip {
public:
  explicit RoundTrip(Device& device) : window(device), stream_(device, "dense"), memory_(device) {}

  void solve(Exchange& exchange) try {
    window.open(exchange);
    if (!exchange.make_room_aside()) throw Declined(Reason::too_large);
    Problem on_device = exchange.problem();
    for (const int i : on_device.operands())
      on_device.matrices[i].data = memory_.take(packed_bytes(on_device.matrices[i]));
    window.upload(exchange, *stream_, on_device);
    solve_on_device(*stream_, on_device);
    window.download(exchange, *stream_, on_device);
    memory_.end_call();
  } catch (...) {
    stream_->drain();  // the window may end now
    throw;
  }

  Window window;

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
  device.require_alive();  // a forked child would gather into its parent's window
  require_room_on_host(call, 1);
  refuse_wait_in_host_function();
  with_pooled<RoundTrip>(device, [&](RoundTrip& trip) { trip.solve(exchange); });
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
Difference verify(Exchange& exchange, Window& window) {
  window.open(exchange);
  const HostCopy ours = window.gathered(exchange, &Use::is_written, Exchange::Place::aside);
  const HostCopy given = window.gathered(exchange, &Use::is_read, Exchange::Place::program);
  exchange.run_original();
  const HostCopy theirs = window.gathered(exchange, &Use::is_written, Exchange::Place::program);
  Problem inputs = exchange.problem();
  inputs.matrices = given.matrices();
  const double of_original = inputs.is_eigenproblem() ? difference_of_values(inputs, ours.matrices()[Problem::values],
                                                                             theirs.matrices()[Problem::values])
                                                      : residual_of(inputs, theirs.matrices());
  const double largest = std::max(of_original, residual_of(inputs, ours.matrices()));
  return {largest, largest <= Result{}.tolerance};
}

Difference verify(Device& device, const Call& call, Exchange& exchange) {
  require_room_on_host(call, 3);
  Difference difference;
  with_pooled<RoundTrip>(device, [&](RoundTrip& trip) { difference = verify(exchange, trip.window); });
  return difference;
}

}  // namespace

bool serve(Part& part, const Call& call) {
  const InsideCall inside;
  Exchange exchange(call);
  if (!call.ranks.is_first()) {
    Job::get().tally_of(part);  // the first rank counts for this one too
    exchange.follow();
    return exchange.has_delivered();
  }
  offer(part, {.request = request_for(call),
               .on_host = [&] { exchange.run_original(); },
               .on_device = [&](Device& device) { solve_aside(device, call, exchange); },
               .verify = [&] { return verify(default_device(), call, exchange); },
               .deliver = [&] { exchange.deliver(); }});
  exchange.end();
  return exchange.has_delivered();
}

}  // namespace clstream::core::dense
