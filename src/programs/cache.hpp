// The disk cache of built programs and self-test verdicts. Any trouble with it counts as a miss.
#pragma once

#include <filesystem>
#include <vector>

#include "runtime/hardware.hpp"

namespace clstream::core {

// 32 hexadecimal digits.
std::string digest(std::initializer_list<std::string_view> parts);

// A name for whatever this version of the library derives from `parts` on this device and driver.
std::string cache_key(const Hardware& hardware, std::initializer_list<std::string_view> parts);

// Makes the folder, if need be.
bool cache_takes_entries();

std::optional<std::string> cache_load(const std::string& key);
// Now and then this also removes abandoned drafts, and the least recently used entries beyond the cap on the size.
void cache_store(const std::string& key, std::string_view contents);

// This user's entries and drafts, and nothing else that may be in the folder.
std::vector<std::filesystem::path> cache_entries();

}  // namespace clstream::core
