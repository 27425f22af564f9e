// Which of the devices present the host gets to see.
#pragma once

#include "base/settings.hpp"
#include "runtime/hardware.hpp"

namespace clstream::core {

// Indices into `present`, which is ranked. Throws if there are devices, but the wish matches none.
std::vector<int> select_devices(const std::vector<Hardware>& present, const DeviceWish& wish);

// Whether the wish selects the same from the head of the ranked list as from all of it.
bool is_met_by(const std::vector<Hardware>& head, const DeviceWish& wish);

// Why a device that is present is not among the selected ones.
std::string why_not_selected(const Hardware& device, const Hardware& best_selected, const DeviceWish& wish);

// A job that runs on the CPU by mistake only looks slow, so say why, whether asked or not.
void explain_unused_gpus(const std::vector<Hardware>& present, const Hardware& best_selected, const DeviceWish& wish);

}  // namespace clstream::core
