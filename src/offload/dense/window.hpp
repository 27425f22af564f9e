// The first rank's side of an exchange. Its window has two halves, so the ranks can copy one strip while another is on
// the bus. It is small, because making and pinning room for whole matrices takes longer than solving them.
#pragma once

#include "offload/dense/exchange.hpp"
#include "ops/dense/sample.hpp"

namespace clstream::core::dense {

class Window {
public:
  explicit Window(Device& device) : device_(device) {}

  void open(Exchange& exchange);

  // Of what the problem reads, into its matrices on the device.
  void upload(Exchange& exchange, Stream& stream, const Problem& on_device) const;
  // Of what it writes, which the ranks keep aside.
  void download(Exchange& exchange, Stream& stream, const Problem& on_device) const;
  // The whole matrices of those operands.
  HostCopy gathered(Exchange& exchange, bool Use::*is_wanted, Exchange::Place from) const;

private:
  [[nodiscard]] std::vector<Strip> strips_of(const Problem& problem, bool Use::*is_wanted) const;

  Device& device_;
  Commons memory_;
  std::optional<PinnedBuffer> pinned_;  // after the memory, so that it ends first
};

}  // namespace clstream::core::dense
