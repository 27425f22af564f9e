// One multiplication on one rank, as all its threads share it: where it goes, its panels, and its times.
#pragma once

#include "offload/attempt.hpp"
#include "offload/dbcsr/device_sum.hpp"

namespace clstream::core::dbcsr {

// What a thread has done with its stacks.
struct Effort {
  double host_flops = 0, device_flops = 0;
  double host_seconds = 0, device_seconds = 0, verifying_seconds = 0;
  double bytes = 0;                          // that would cross the bus, or have
  Reason why_kept = Reason::host_is_faster;  // in spite of a choice for the device
};

class Multiplication : Immovable {
public:
  // With a reason, it stays on the host.
  Multiplication(Part& part, ElementType type, std::optional<Reason> why_kept);

  [[nodiscard]] ElementType type() const { return type_; }
  // For each part of C, before its first stack. A thread has one in each layer.
  void add_sum(int layers);

  // The device's share from here on. Until that is decided, which may need a time on the host, it is 0.
  double share(const Operands& operands, const Stack& stack, const Effort& so_far);
  [[nodiscard]] bool is_verified() const { return is_verified_; }
  // Why the device cannot take the stack, if so. `sum_elements` is how far the thread's sum would reach.
  std::optional<Reason> obstacle_to(const Operands& operands, const Stack& stack, size_t sum_elements);

  // If `work` throws, the rest goes to the host.
  bool survives(const std::function<void()>& work);
  // After a mismatch too.
  void note(const Difference& difference);

  DeviceSum& take_sum();
  std::shared_ptr<Panels> panels_for(const Operands& operands);
  void close(Panels& panels, const Marker& end_of_products);

  // Of each part of C, and then once for all.
  void add_effort(const Effort& effort);
  void finish();

private:
  struct Workspace {
    std::deque<DeviceSum> sums;
    std::deque<std::shared_ptr<Panels>> panels;  // the latest at the back
  };

  [[nodiscard]] Demand demand_of(const Effort& effort) const;
  void classify(const Operands& operands, const Stack& stack);
  void decide(const Stack& stack, const Effort& so_far);

  Part& part_;
  const ElementType type_;
  std::optional<Reason> why_kept_;  // while there is no attempt
  std::mutex mutex_;
  std::set<pthread_t> threads_;
  size_t sum_count_ = 0, sums_taken_ = 0;

  std::optional<Demand> class_;
  std::atomic<double> seconds_to_probe_ = 0;
  std::optional<Attempt> attempt_;
  std::atomic<double> share_ = -1;
  bool is_verified_ = false;
  Difference largest_difference_;
  size_t most_panel_elements_ = 0, most_sum_elements_ = 0;
  std::atomic<unsigned> ready_kernel_classes_ = 0;

  std::unique_ptr<Workspace> workspace_;
  Effort total_;
};

}  // namespace clstream::core::dbcsr
