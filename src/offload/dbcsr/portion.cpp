#include "offload/dbcsr/portion.hpp"

namespace clstream::core::dbcsr {

void Portion::begin_tick(Operands operands) {
  operands_ = std::move(operands);
  effort_.bytes += static_cast<double>((operands_.a.elements + operands_.b.elements) * whole_.type().bytes());
}

void Portion::time_on_host(const std::function<void()>& on_host) {
  const InsideCall inside;
  effort_.host_seconds += seconds_of(on_host);
}

// A verified stack goes both ways. All of its tick's do, so that the two results can be compared.
bool Portion::process(const Stack& stack, const std::function<void()>& on_host) {
  const double flops = stack.flops(whole_.type());
  const double share = whole_.share(operands_, stack, effort_);
  const bool is_verified = share > 0 && whole_.is_verified();
  const double all_flops = effort_.host_flops + effort_.device_flops + flops;
  bool is_taken = false;
  if (share > 0 && (is_verified || effort_.device_flops + flops / 2 <= share * all_flops))
    effort_.device_seconds += seconds_of([&] { is_taken = take(stack); });
  (is_taken ? effort_.device_flops : effort_.host_flops) += flops;
  if (is_taken && !is_verified) return true;
  const InsideCall inside;
  if (!is_taken && !c_before_.empty()) effort_.verifying_seconds += seconds_of([&] { launch(), verify_tick(); });
  (is_taken ? effort_.verifying_seconds : effort_.host_seconds) += seconds_of(on_host);
  return false;
}

bool Portion::take(const Stack& stack) {
  const Reach reach = Reach::of(stack);
  auto obstacle = whole_.obstacle_to(operands_, stack, std::max(sum_elements_, reach.c));
  if (reach.a > operands_.a.elements || reach.b > operands_.b.elements) obstacle = Reason::unservable;
  if (obstacle) return effort_.why_kept = *obstacle, false;
  const bool is_gathered = whole_.survives([&] {
    if (sum_ == nullptr) sum_ = &whole_.take_sum();
    if (!panels_) sum_->upload(*(panels_ = whole_.panels_for(operands_)));
    if (whole_.is_verified()) save_c(reach.c);
    sum_->gather(stack, reach);
  });
  sum_elements_ = std::max(sum_elements_, reach.c);
  if (is_gathered && sum_->is_due_to_launch()) launch();
  return is_gathered;
}

// What the device has refused goes to the host while the panels are still there.
void Portion::launch() {
  if (whole_.survives([&] { sum_->launch(*panels_); })) return;
  const InsideCall inside;
  sum_->hand_back(whole_.is_verified() ? [](const Stack&) {} : operands_.multiply_on_host);
  c_before_.clear();
}

void Portion::end_tick() {
  if (!panels_) return;
  effort_.device_seconds += seconds_of([&] {
    launch();
    whole_.survives([&] { whole_.close(*panels_, sum_->end_of_products()); });
  });
  effort_.verifying_seconds += seconds_of([&] { verify_tick(); });
  panels_.reset();
}

void Portion::save_c(size_t elements) {
  const std::byte* const c = c_().data;
  const size_t bytes = elements * whole_.type().bytes();
  if (bytes > c_before_.size()) c_before_.insert(c_before_.end(), c + c_before_.size(), c + bytes);
}

// Not at the multiplication's end, since DBCSR adds other layers to C between ticks. The host's result stays in C.
void Portion::verify_tick() {
  if (c_before_.empty()) return;
  const ElementType type = whole_.type();
  const auto largest = [&](const HostArray& panel) {
    const size_t bytes = panel.elements * type.bytes();
    return largest_magnitude({panel.data, bytes, bytes, 1}, type.precision);
  };
  std::vector<std::byte> found = std::exchange(c_before_, {});
  whole_.survives([&] {
    sum_->add_to({found.data(), found.size() / type.bytes()});
    const Result result{{c_().data, found.size(), found.size(), 1},
                        type.precision,
                        largest(operands_.a) * largest(operands_.b),
                        type.is_double() ? 1e-10 : 1e-3};
    whole_.note(difference_between(result, found));
  });
}

void Portion::finish() {
  if (sum_ != nullptr && !whole_.is_verified()) {
    const CancellingDeferred deferred;
    try {
      effort_.device_seconds += seconds_of([&] { sum_->add_to(c_()); });
    } catch (const std::exception&) {
      fail(CLSTREAM_DEVICE_LOST, "the device held the only copy of a sum of products, so the job cannot go on: {}",
           current_failure().what());
    }
  }
  whole_.add_effort(effort_);
}

}  // namespace clstream::core::dbcsr
