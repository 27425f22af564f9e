// Brings records with one C together on the device, so that a GPU kernel adds to that C once and not for each.
// A GPU adds about one 32-byte sector per clock and cache slice atomically, so a batch whose neighbours never share a
// C, as DBM's, is limited by that. For records that only the device has, a sample speaks for later batches of its
// shape.
#pragma once

#include "ops/batch/products.hpp"
#include "programs/kernel.hpp"

namespace clstream::core {

class Grouper {
public:
  Grouper(Device& device, bool is_stable);
  // Null unless grouping is likely to save time, and while its kernels are built in the background.
  static const Grouper* if_worthwhile(Stream& stream, const Products& products);
  // Ahead of the first batch that it is worth it for.
  static void build_optional(Device& device);
  // One that leaves no C in two places, and keeps the order within each. Throws if it does not work.
  static const Grouper& stable(Device& device);
  // Points the products at a regrouped copy of their records, in scratch memory.
  void group(Scratch& scratch, Products& products) const;

private:
  bool groups_rightly(Stream& stream) const;

  int items_;
  Source source_;
  Kernel &count_bins_, &place_records_;
  Kernel* list_members_;  // if it is stable
};

}  // namespace clstream::core
