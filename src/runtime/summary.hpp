// What CLSTREAM_VERBOSE reports when the process ends. Nothing is counted unless it is set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace clstream::core {

enum class Total { bytes_uploaded, bytes_downloaded, bytes_copied, programs_built, programs_loaded, count };

void add_to_total(Total total, size_t amount);
void note_memory_in_use(size_t bytes);
// Work of one kind, such as a shape and a type, that one kind of kernel has done.
void note_work(const std::string& kind, const std::string& kernel, int64_t products, double flops);
// Some of that work has taken so long.
void note_time(const std::string& kind, const std::string& kernel, double flops, double seconds);
void note_declined_stack(std::string_view reason);

}  // namespace clstream::core
