// One thread's products on the device. They are gathered into large launches, and summed apart from the host's C.
#pragma once

#include <map>

#include "offload/dbcsr/panels.hpp"
#include "offload/readiness.hpp"

namespace clstream::core::dbcsr {

// The kernels for stacks like this one.
Preparation preparation_for(Device& device, ElementType type, const Stack& stack);
std::vector<Preparation> usual_preparations(Device& device);
// Stacks with the same number mostly need the same kernels.
int kernel_class_of(const Stack& stack);

class DeviceSum {
public:
  explicit DeviceSum(Device& device) : products_(device, "DBCSR"), copies_(device, "DBCSR copies") {}

  // It is 0 then.
  void begin(ElementType type) { type_ = type, zeroed_ = 0, reach_ = {}, holds_products_ = false; }
  void upload(Panels& panels) const { panels.upload(*copies_, type_); }

  // Copies the records. If this throws, it has taken none.
  void gather(const Stack& stack, const Reach& reach);
  [[nodiscard]] bool is_due_to_launch() const { return waiting_count_ >= records_in_a_launch; }
  // Unless the device is lost, a failure leaves each product either in the sum or still waiting.
  void launch(const Panels& panels);
  // Gives up the products that wait.
  void hand_back(const std::function<void(const Stack&)>& take);
  // Null if it has launched nothing since it was last asked.
  Marker end_of_products();

  // It is 0 again afterwards.
  void add_to(const HostArray& c);

private:
  static constexpr size_t records_in_a_launch = 1 << 17;

  void cover_reach();
  void multiply_large(const Record& record, const std::byte* a, const std::byte* b);

  OpenStream products_, copies_;
  ElementType type_;
  // The offsets of each shape's products. Under the empty shape, each has its shape before them.
  std::map<Shape, std::vector<int>> waiting_;
  std::vector<Record> waiting_large_;
  size_t waiting_count_ = 0;
  bool has_launched_ = false, holds_products_ = false;
  Reach reach_;
  Buffer<std::byte> sum_, large_product_;
  size_t zeroed_ = 0;  // elements of the sum that are in use
};

}  // namespace clstream::core::dbcsr
