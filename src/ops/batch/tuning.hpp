// Tuning files: parameters that override a family's rule for a shape on a device. docs/tuning.md has the format.
#pragma once

#include <filesystem>
#include <map>

#include "ops/batch/families/family.hpp"

namespace clstream::core {

// By family name and variant.
using Tunings = std::map<std::pair<std::string, Variant>, Tiling>;

// The entries for this device. Throws CLSTREAM_INVALID_SETTING, naming the place, if they or the file are malformed.
Tunings read_tunings(const std::filesystem::path& file, const Hardware& hardware);
// Adds or replaces one entry, and keeps everything else. The file is replaced whole, or not at all.
void store_tuning(const std::filesystem::path& file, const Hardware& hardware, const Family& family,
                  const Variant& variant, const Tiling& tiling);

// Those of CLSTREAM_TUNING, read on first use.
const Tunings& tunings_of(const Device& device);
// That family or its specialist. An entry for one of them decides, and else the shape.
const Family& family_of_kernel(const Device& device, const Family& family, const Variant& variant);
// The tuned parameters if there are any, and else the rule's.
Tiling tiling_for(const Device& device, const Family& family, const Variant& variant);

}  // namespace clstream::core
