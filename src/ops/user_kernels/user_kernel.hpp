// Users' programs and kernels, whose launches are checked against their signatures.
#pragma once

#include "ops/user_kernels/signature.hpp"
#include "programs/kernel.hpp"

namespace clstream::core {

class UserKernel {
public:
  UserKernel(Device& device, Kernel& kernel, const std::vector<KernelParameter>& parameters);

  [[nodiscard]] Device& device() const { return device_; }
  void launch(Stream& stream, const clstream_grid& grid, std::span<const clstream_argument> arguments) const;

private:
  class Arguments;

  [[nodiscard]] std::optional<Range> range_for(const clstream_grid& grid) const;

  Device& device_;
  Kernel& kernel_;
  const std::vector<KernelParameter>& parameters_;
  std::vector<size_t> given_;             // the parameters that take an argument: all but the offsets
  std::array<size_t, 3> required_group_;  // its reqd_work_group_size, or zeros
  size_t own_local_bytes_;                // what it declares, which the driver tells only until an argument is set
  size_t constant_bytes_;                 // the most that the device takes
};

class UserProgram {
public:
  // Built once, and then alive as long as the process.
  static UserProgram& get(Device& device, Source source);

  UserProgram(Device& device, const Source& source);
  [[nodiscard]] const Signatures& signatures() const { return signatures_; }
  UserKernel& kernel(const std::string& name);

private:
  Device& device_;
  Signatures signatures_;
  Source source_;
  GrowingMap<std::string, Once<UserKernel>> kernels_;
};

}  // namespace clstream::core
