// What CLSTREAM_VERBOSE reports when the process ends. Nothing is counted unless it is set.
#pragma once

#include <functional>

#include "runtime/opencl.hpp"

namespace clstream::core {

class Stream;

enum class Total { bytes_uploaded, bytes_downloaded, bytes_copied, programs_built, programs_loaded, count };

void add_to_total(Total total, size_t amount);
void note_memory_in_use(size_t bytes);
// Work of one kind, such as a shape and a type, that one kind of kernel has done.
void note_work(const std::string& kind, const std::string& kernel, int64_t products, double flops);
void note_declined_stack(std::string_view reason);

// Whether there is a summary or a timeline.
bool has_report();

// What this thread queues between the two, on a stream from open_stream, is one operation, such as a GEMM: a whole in
// the summary and the timeline. They do nothing unless there is a report.
void begin_operation(Stream& stream);
void end_operation(const std::string& what, const std::string& how, double flops);
void abandon_operation() noexcept;

// Calls queue() between those. name() is called only if there is a report.
void as_operation(Stream& stream, const auto& name, double flops, const auto& queue) try {
  if (!has_report()) return queue();
  const std::string what = name();
  begin_operation(stream);
  queue();
  end_operation(what, "device", flops);
} catch (...) {
  abandon_operation();
  throw;
}

// A call on host arrays that has just ended.
void report_host_call(const std::string& what, const std::string& how, double flops, double seconds);

bool is_in_operation(const Stream& stream);
void add_to_operation(const Stream& stream, std::optional<int> track, const cl::Event& command) noexcept;
// For a step that another thread will take.
std::function<void()> as_part_of_operation(const Stream& stream, std::function<void()> step);

// At exit the driver cannot be asked any more, so every wait calls this.
void time_ended_operations() noexcept;

}  // namespace clstream::core
