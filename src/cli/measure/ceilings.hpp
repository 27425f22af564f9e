// What the device can do at most, measured on first use, and which of those limits binds a batch.
#pragma once

#include <string>

#include "base/element.hpp"
#include "programs/kernel.hpp"

namespace clstream::cli {

using namespace core;

struct Bound {
  std::string name;  // launch, memory or arithmetic
  double seconds;
};

class Ceilings {
public:
  Ceilings(Device& device, ElementType type);

  // For back-to-back launches of an empty kernel, with nothing but the driver's own calls.
  double launch_seconds();
  double flops_per_second();
  // For data of about this size that is read again and again, so caches count where they hold it.
  double bytes_per_second(double bytes);
  Bound bound_for(double flops, double bytes);

private:
  template <class Queue>
  double best_seconds(const Queue& queue);

  Stream& stream_;
  ElementType type_;
  bool tensor_cores_;
  int width_;
  Grid grid_;
  Source source_;
  Once<double> launch_seconds_;
  Once<double> flops_per_second_;
  GrowingMap<size_t, Once<double>> bytes_per_second_;
};

}  // namespace clstream::cli
