// The commands of one call of a library, such as a GEMM, as a whole in the summary and the timeline.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/opencl.hpp"

namespace clstream::core {

class Stream;

// What this thread queues on the stream between the two is one operation. They do nothing unless there is a report.
void begin_operation(std::shared_ptr<Stream> stream);
void end_operation(const std::string& what, const std::string& how, double flops);
void abandon_operation() noexcept;

bool is_in_operation(const Stream& stream);
void add_to_operation(const Stream& stream, std::optional<int> track, const cl::Event& command) noexcept;
// For a step that another thread will take.
std::function<void()> as_part_of_operation(const Stream& stream, std::function<void()> step);

// At exit the driver cannot be asked any more, so every wait calls this.
void time_ended_operations() noexcept;

}  // namespace clstream::core
