// The processes of a node that take turns on one device, whoever has started them.
#pragma once

#include "runtime/memory.hpp"

namespace clstream::core {

// NVIDIA runs one process's kernels at a time. So a wait for a kernel takes about this long for each process.
constexpr double seconds_of_a_turn = 2e-4;

// The others count this process from now on.
void join_sharers(const Device& device);
// With this one. It is 1 on a device that runs processes side by side, or where the system does not tell.
int count_sharers(const Device& device);

// NVIDIA's driver puts a small upload among the kernels, where it waits for its turn. As a rectangle of two rows it
// goes to a copy engine, as a large one does.
void enqueue_upload(const Device& device, const cl::CommandQueue& queue, const Region& to, const void* from,
                    size_t bytes, bool waits, cl::Event* event);

}  // namespace clstream::core
