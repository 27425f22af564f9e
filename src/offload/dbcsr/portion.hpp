// One thread's part of C in a multiplication. Each of its stacks goes either to the host or into a sum on the device.
#pragma once

#include "offload/dbcsr/multiplication.hpp"

namespace clstream::core::dbcsr {

class Portion : Immovable {
public:
  // C moves as it grows, so it is asked for anew each time.
  Portion(Multiplication& whole, std::function<HostArray()> c) : whole_(whole), c_(std::move(c)) {}

  void begin_tick(Operands operands);
  // Whether the device has taken it. Otherwise `on_host` has run.
  bool process(const Stack& stack, const std::function<void()>& on_host);
  // For a stack that is not looked into.
  void time_on_host(const std::function<void()>& on_host);
  // The panels are not read after this.
  void end_tick();
  // C is whole after this. Throws if products are lost.
  void finish();

private:
  bool take(const Stack& stack);
  void launch();
  void save_c(size_t elements);
  void verify_tick();

  Multiplication& whole_;
  std::function<HostArray()> c_;
  Effort effort_;
  DeviceSum* sum_ = nullptr;
  size_t sum_elements_ = 0;

  // Of the present tick.
  Operands operands_;
  std::shared_ptr<Panels> panels_;
  std::vector<std::byte> c_before_;  // if it is verified
};

}  // namespace clstream::core::dbcsr
