// The ways to a program, with no cache: from its source, or from a binary.
#pragma once

#include <optional>

#include "programs/source.hpp"
#include "runtime/device.hpp"

namespace clstream::core {

struct Compiled {
  cl::Program program;
  std::string binary;  // empty if the driver has not given it yet
};

// Throws CLSTREAM_BUILD_FAILED with the log. If asked, the driver can describe the parameters of the program's kernels.
Compiled compile(Device& device, const Source& source, bool must_describe_kernels);

// Nothing if the driver no longer likes its own binary.
std::optional<cl::Program> load_binary(Device& device, const Source& source, std::string binary);

std::vector<cl::Kernel> kernels_in(const cl::Program& program);

}  // namespace clstream::core
