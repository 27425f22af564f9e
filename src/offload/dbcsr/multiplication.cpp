#include "offload/dbcsr/multiplication.hpp"

#include "runtime/timeline.hpp"

namespace clstream::core::dbcsr {
namespace {

// A long multiplication moves to the device midway, once it has shown its length or the kernels are there.
constexpr double seconds_between_decisions = 0.05;

bool may_change_with_time(Reason why) {
  return why == Reason::too_small || why == Reason::too_little_work || why == Reason::untried ||
         why == Reason::device_not_ready;
}

}  // namespace

Multiplication::Multiplication(Part& part, ElementType type, std::optional<Reason> why_kept)
    : part_(part), type_(type), why_kept_(why_kept), share_(why_kept ? 0 : -1) {}

void Multiplication::add_sum(int layers) {
  const std::lock_guard lock(mutex_);
  threads_.insert(pthread_self());
  sum_count_ = threads_.size() * std::max(layers, 1);
}

// The guess is optimistic, so that a device which might win gets its chance.
Demand Multiplication::demand_of(const Effort& effort) const {
  constexpr double seconds_of_a_wait = 2e-4;
  constexpr double bus_bytes_per_second = 4e10;
  Demand demand = class_.value_or(Demand{});
  demand.work = effort.host_flops + effort.device_flops;
  demand.least_seconds = seconds_of_a_wait + effort.bytes / bus_bytes_per_second;
  return demand;
}

// Its flops are known only at its end, so it is told by its first panels and blocks. A class that has no time on the
// host yet gets one from its first stacks: if it ends sooner than those, it was too small anyway.
void Multiplication::classify(const Operands& operands, const Stack& stack) {
  constexpr size_t ample_elements = 1 << 19;  // about 700 x 700, which hides the bus
  const auto octave = [](size_t number) { return static_cast<int>(std::bit_width(number)); };
  const size_t volume = size_t{1} * stack.largest.m * stack.largest.n * stack.largest.k;
  class_ = {.kind = std::array{"DBCSR product of floats", "DBCSR product of doubles", "DBCSR product of complex floats",
                               "DBCSR product of complex doubles"}
                        .at(type_.index()),
            .size_class = {octave(operands.a.elements), octave(operands.b.elements), octave(volume) / 4},
            .work = 0,
            .repeats = 4,
            .is_ample = std::min(operands.a.elements, operands.b.elements) >= ample_elements,
            .is_divisible = true};
  const auto bytes = static_cast<double>((operands.a.elements + operands.b.elements) * type_.bytes());
  if (const auto least = least_seconds_if_untimed(part_, demand_of({.bytes = bytes})))
    seconds_to_probe_ = std::max(1.5 * *least, 0.005);
}

// The device's memory is dealt out in fixed shares, so that no rank starves another, and no timing moves a bit.
void Multiplication::decide(const Stack& stack, const Effort& so_far) {
  Effort of_team = so_far;
  of_team.host_flops *= static_cast<double>(threads_.size());
  Request request{demand_of(of_team), [&](Device& device) { return preparation_for(device, type_, stack); }};
  if (so_far.host_flops > 0)
    request.rehearse = [&](Device* device) { return device != nullptr ? 0 : so_far.host_seconds; };
  request.is_rehearsal_free = true;
  Attempt& attempt = attempt_.emplace(part_, request);
  if (attempt.share() == 0 && may_change_with_time(attempt.reason()) && attempt.is_timed()) {
    why_kept_ = attempt.reason();
    seconds_to_probe_ = so_far.host_seconds + seconds_between_decisions;
    return attempt_.reset();
  }
  if (attempt.share() > 0) {
    const Hardware& hardware = attempt.device().hardware();
    const size_t of_rank = hardware.memory_bytes / attempt.rank_count() / type_.bytes();
    const size_t most = std::min<size_t>(hardware.max_allocation_bytes / 2 / type_.bytes(), INT_MAX);
    most_panel_elements_ = std::min(of_rank / 12, most);
    most_sum_elements_ = std::min(of_rank / 6 / sum_count_, most);
    is_verified_ = attempt.is_to_be_verified();
  }
  share_ = attempt.share();
}

double Multiplication::share(const Operands& operands, const Stack& stack, const Effort& so_far) {
  if (share_ >= 0) return share_;
  if (so_far.host_seconds < seconds_to_probe_) return 0;
  const std::lock_guard lock(mutex_);
  if (!class_) classify(operands, stack);
  if (!attempt_ && so_far.host_seconds >= seconds_to_probe_) decide(stack, so_far);
  return std::max(share_.load(), 0.0);
}

std::optional<Reason> Multiplication::obstacle_to(const Operands& operands, const Stack& stack, size_t sum_elements) {
  if (std::max(operands.a.elements, operands.b.elements) > most_panel_elements_ || sum_elements > most_sum_elements_)
    return Reason::too_large;
  const unsigned kernel_class = 1U << kernel_class_of(stack);
  const auto ask = [&] {
    if (attempt_->is_ready_for(preparation_for(attempt_->device(), type_, stack)))
      ready_kernel_classes_ |= kernel_class;
  };
  if ((ready_kernel_classes_ & kernel_class) == 0) survives(ask);
  return (ready_kernel_classes_ & kernel_class) != 0 ? std::nullopt : std::optional(Reason::device_not_ready);
}

bool Multiplication::survives(const std::function<void()>& work) {
  const CancellingDeferred deferred;
  try {
    work();
    return true;
  } catch (const std::exception&) {
    const std::lock_guard lock(mutex_);
    share_ = 0;
    return attempt_->survives([] { throw; });
  }
}

void Multiplication::note(const Difference& difference) {
  const std::lock_guard lock(mutex_);
  largest_difference_.include(difference);
  if (!difference.is_tolerable) share_ = 0;
}

DeviceSum& Multiplication::take_sum() {
  const std::lock_guard lock(mutex_);
  Device& device = attempt_->device();
  if (!workspace_) workspace_ = Pool<Workspace>::of(device).take();
  if (!workspace_) workspace_ = std::make_unique<Workspace>();
  if (sums_taken_ == workspace_->sums.size()) workspace_->sums.emplace_back(device);
  DeviceSum& sum = workspace_->sums[sums_taken_++];
  sum.begin(type_);
  return sum;
}

// There are at least two, so that a tick's panels can go up during the products of the one before.
std::shared_ptr<Panels> Multiplication::panels_for(const Operands& operands) {
  const std::lock_guard lock(mutex_);
  auto& all = workspace_->panels;
  if (!all.empty() && all.back()->are_open_for(operands)) return all.back();
  const bool can_reuse = all.size() >= 2 && all.front().use_count() == 1;
  all.push_back(can_reuse ? all.front() : std::make_shared<Panels>());
  if (can_reuse) all.pop_front();
  all.back()->reopen(operands);
  return all.back();
}

void Multiplication::close(Panels& panels, const Marker& end_of_products) {
  const std::lock_guard lock(mutex_);
  panels.close(end_of_products);
}

void Multiplication::add_effort(const Effort& effort) {
  const std::lock_guard lock(mutex_);
  const auto threads = static_cast<double>(threads_.size());
  total_.host_flops += effort.host_flops;
  total_.device_flops += effort.device_flops;
  total_.host_seconds += effort.host_seconds / threads;
  total_.device_seconds += effort.device_seconds / threads;
  total_.verifying_seconds += effort.verifying_seconds / threads;
  total_.bytes += effort.bytes / threads;
  if (effort.why_kept != Reason::host_is_faster) total_.why_kept = effort.why_kept;
}

// What the host has done before a choice for the device alone is no part of that way's time.
void Multiplication::finish() {
  if (total_.host_seconds + total_.device_seconds == 0) return;
  if (!attempt_) attempt_.emplace(part_, demand_of(total_), why_kept_.value_or(Reason::too_small));
  if (is_verified_ && total_.device_flops > 0) attempt_->accepts(largest_difference_);
  const bool is_meant_for_device = attempt_->share() == 1;
  if (attempt_->share() > 0 && total_.device_flops == 0) attempt_->keep(total_.why_kept);
  CallTimes times{total_.host_seconds, total_.device_seconds, total_.host_seconds + total_.device_seconds};
  if (is_meant_for_device && attempt_->share() > 0) total_.host_flops = 0, times.whole = times.device;
  const double share = total_.device_flops > 0 ? total_.device_flops / (total_.host_flops + total_.device_flops) : 0;
  attempt_->finish(demand_of(total_), share, times, total_.verifying_seconds);
  if (!workspace_ || attempt_->has_failed()) return;
  survives([&] {
    add_host_work_to_timeline({.name = "DBCSR multiplication", .category = "call", .flops = total_.device_flops},
                              times.whole);
  });
  Pool<Workspace>::of(attempt_->device()).give_back(std::move(workspace_));
}

}  // namespace clstream::core::dbcsr
