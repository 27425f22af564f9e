#include "offload/dbcsr/panels.hpp"

namespace clstream::core::dbcsr {

Staging staging_on(Stream& stream) {
  return {stream, [](size_t count, const Piecework& work) {
            for (size_t i = 0; i < count; ++i) work(i);
          }};
}

// Small parcels, since every thread of every rank pins a ring of them.
Route route_of(const HostArray& array, ElementType type) {
  constexpr size_t parcel_bytes = 2 << 20;
  return {array.as_rows(type), parcel_bytes / type.bytes()};
}

void Panels::reopen(const Operands& operands) {
  panels_[0].host = operands.a;
  panels_[1].host = operands.b;
  for (Panel& panel : panels_) {
    panel.is_taken = false;
    panel.upload = {};
    panel.uploaded = panel.upload.get_future();
  }
  earlier_uses_ = std::exchange(uses_, {});
  is_open_ = true;
}

bool Panels::are_open_for(const Operands& operands) const {
  const auto same = [](HostArray one, HostArray other) {
    return one.data == other.data && one.elements == other.elements;
  };
  return is_open_ && same(panels_[0].host, operands.a) && same(panels_[1].host, operands.b);
}

void Panels::close(const Marker& end_of_products) {
  is_open_ = false;
  if (end_of_products.device != nullptr) uses_.push_back(end_of_products);
}

void Panels::upload(Stream& copies, ElementType type) {
  for (Panel& panel : panels_) {
    if (panel.is_taken.exchange(true)) continue;
    try {
      for (const Marker& use : earlier_uses_) copies.wait_for(use);
      std::byte* const memory = panel.memory.room(panel.host.elements * type.bytes(), copies.device()).data();
      staging_on(copies).upload(route_of(panel.host, type), memory);
      panel.upload.set_value(copies.mark());
    } catch (const std::exception&) {
      panel.upload.set_exception(std::current_exception());
    }
  }
}

std::array<const std::byte*, 2> Panels::await(Stream& products) const {
  for (const Panel& panel : panels_) products.wait_for(std::shared_future(panel.uploaded).get());
  return {panels_[0].memory.data(), panels_[1].memory.data()};
}

}  // namespace clstream::core::dbcsr
