#include "ops/user_kernels/user_kernel.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "programs/atomics.hpp"
#include "programs/program.hpp"

namespace clstream::core {
namespace {

std::string describe(const clstream_argument& argument) {
  switch (argument.kind) {
    case CLSTREAM_ARGUMENT_POINTER: return "a device pointer";
    case CLSTREAM_ARGUMENT_LOCAL: return fmt::format("{} bytes of local memory", argument.bytes);
    case CLSTREAM_ARGUMENT_INTEGER: return fmt::format("an integer of {} bytes", argument.bytes);
    case CLSTREAM_ARGUMENT_REAL: return fmt::format("a floating-point number of {} bytes", argument.bytes);
    case CLSTREAM_ARGUMENT_BYTES:
      return fmt::format("a value of {} bytes{}", argument.bytes, argument.pointer != nullptr ? "" : " at null");
    case 0: return "an array that is not allocated, or an argument that was never made";
    default: return fmt::format("an argument of the unknown kind {}", argument.kind);
  }
}

bool fits(const clstream_argument& argument, const KernelParameter& parameter) {
  using enum KernelParameter::Kind;
  const bool same_size = argument.bytes == parameter.bytes;
  switch (argument.kind) {
    case CLSTREAM_ARGUMENT_POINTER: return parameter.kind == pointer;
    case CLSTREAM_ARGUMENT_LOCAL: return parameter.kind == local && argument.bytes > 0;
    case CLSTREAM_ARGUMENT_INTEGER: return parameter.kind == integer && same_size;
    case CLSTREAM_ARGUMENT_REAL: return parameter.kind == real && same_size;
    case CLSTREAM_ARGUMENT_BYTES:
      return parameter.kind != pointer && parameter.kind != local && (same_size || parameter.bytes == 0) &&
             argument.pointer != nullptr;
    default: return false;
  }
}

// Memory has no value, so its argument carries the type of its elements in that place.
void require_suitable_elements(const clstream_argument& memory, const KernelParameter& parameter) {
  const Elements wanted{parameter.numbers, static_cast<int>(parameter.bytes)};
  std::bit_cast<Elements>(memory.integer).require_to_serve_as(wanted, parameter.type);
}

cl::Buffer copy_without_padding(Stream& stream, const std::shared_ptr<const Allocation>& table) {
  cl::Buffer copy(stream.device().context(), CL_MEM_READ_ONLY, table->bytes());
  stream.submit(labelled("copy table", "copy", table->bytes()), [=](const cl::CommandQueue& queue, cl::Event* event) {
    queue.enqueueCopyBuffer(table->buffer(), copy, 0, 0, table->bytes(), nullptr, event);
  });
  return copy;
}

// PoCL counts them in 32 bits, and silently runs only the remainder. A driver that chooses the groups finds this size.
void require_countable_groups(const std::string& kernel, const Range& range) {
  double groups = 1;
  for (size_t d = 0; d < 3; ++d) groups *= static_cast<double>(range.items[d]) / static_cast<double>(range.group[d]);
  if (!range.grouped) groups /= static_cast<double>(std::gcd(range.items[0], 64));
  require(groups < 0x1p32, "kernel {} cannot run {} items, which would be 2^32 groups or more: make the groups larger",
          kernel, fmt::join(range.items, "x"));
}

std::string largest_group_of(const Hardware& hardware) {
  std::string usual = fmt::format("the device's largest group is {}", hardware.max_group_items);
  if (hardware.max_required_group_items == hardware.max_group_items) return usual;
  return fmt::format("{}, or {} for a kernel with a reqd_work_group_size", usual, hardware.max_required_group_items);
}

void refuse_images(const std::string& kernel, const std::vector<KernelParameter>& parameters) {
  const auto image = std::ranges::find(parameters, KernelParameter::Kind::image, &KernelParameter::kind);
  if (image == parameters.end()) return;
  fail(CLSTREAM_UNSUPPORTED, "the parameter {} of kernel {} is an {}: kernels can take pointers and values only",
       image->name, kernel, image->type);
}

}  // namespace

// The arguments of one launch as the driver takes them, and the memory that they point into.
class UserKernel::Arguments {
public:
  explicit Arguments(const UserKernel& kernel)
      : kernel_(kernel), slots_(kernel.parameters_.size()), arguments_(slots_.size()) {}

  void set(size_t index, const clstream_argument& argument) {
    const KernelParameter& parameter = kernel_.parameters_[index];
    if (!fits(argument, parameter)) {
      fail(CLSTREAM_INVALID_ARGUMENT, "it is a {}{}{}, but got {}",
           parameter.kind == KernelParameter::Kind::local ? "local " : "", parameter.type,
           parameter.type.ends_with('*') ? "" : fmt::format(" of {} bytes", parameter.bytes), describe(argument));
    }
    if (argument.kind == CLSTREAM_ARGUMENT_POINTER || argument.kind == CLSTREAM_ARGUMENT_LOCAL)
      require_suitable_elements(argument, parameter);
    if (argument.kind == CLSTREAM_ARGUMENT_POINTER) return set_pointer(index, argument.pointer);
    if (argument.kind == CLSTREAM_ARGUMENT_INTEGER) return set_value(index, argument.integer, argument.bytes);
    if (argument.kind == CLSTREAM_ARGUMENT_REAL) {
      return argument.bytes == sizeof(float) ? set_value(index, static_cast<float>(argument.real))
                                             : set_value(index, argument.real);
    }
    arguments_[index] = {argument.kind == CLSTREAM_ARGUMENT_LOCAL ? nullptr : argument.pointer, argument.bytes};
    if (argument.kind != CLSTREAM_ARGUMENT_LOCAL) return;
    const size_t limit = kernel_.device_.hardware().local_memory_bytes;
    require(argument.bytes <= limit - local_bytes_, "{} more bytes of local memory exceed the device's {}",
            argument.bytes, limit);
    local_bytes_ += argument.bytes;
  }

  // Drivers hold whole buffers against their limit for constant memory, some each alone and some all together. Where
  // only our padding exceeds it, the kernel gets copies. Sub-buffers would be cheaper, but are unreliable on NVIDIA.
  void fit_constant_tables(Stream& stream) {
    std::vector<size_t> tables;
    size_t total = 0;
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (!kernel_.parameters_[i].is_constant || !slots_[i].memory.allocation) continue;
      tables.push_back(i);
      total += slots_[i].memory.allocation->bytes();
    }
    const auto fits_only_without_padding = [limit = kernel_.constant_bytes_](size_t bytes, size_t buffers) {
      return bytes <= limit && limit - bytes < buffers * buffer_padding_bytes;
    };
    for (const size_t i : tables) {
      const Allocation& table = *slots_[i].memory.allocation;
      if (!fits_only_without_padding(table.bytes(), 1) && !fits_only_without_padding(total, tables.size())) continue;
      slots_[i].copy = copy_without_padding(stream, slots_[i].memory.allocation);
      set_buffer(i, slots_[i].copy());
    }
  }

  [[nodiscard]] std::span<const Kernel::Argument> all() const { return arguments_; }

private:
  struct Slot {
    Region memory;
    cl::Buffer copy;  // of that memory, if the kernel gets one instead
    std::array<std::byte, 8> value{};
  };

  // A narrow integer is the first bytes of a wide one.
  template <class Value>
  void set_value(size_t index, Value value, size_t bytes = sizeof(Value)) {
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(slots_[index].value.data(), &value, sizeof(Value));
    arguments_[index] = {slots_[index].value.data(), bytes};
  }

  void set_buffer(size_t index, cl_mem buffer) {
    set_value(index, reinterpret_cast<uintptr_t>(buffer));
    arguments_[index].is_buffer = true;
  }

  void set_pointer(size_t index, const void* pointer) {
    const KernelParameter& parameter = kernel_.parameters_[index];
    Region& memory = slots_[index].memory;
    if (pointer != nullptr) memory = locate(kernel_.device_, pointer, 0, "the pointer");
    set_buffer(index, pointer != nullptr ? memory.buffer()() : nullptr);
    if (!carries_offset(kernel_.parameters_, index)) {
      require(memory.offset == 0,
              "the pointer is {0} bytes inside its allocation. To take that, follow {1} with a parameter "
              "`long {1}_offset`, and start the kernel with `{1} += {1}_offset;`",
              memory.offset, parameter.name);
      return;
    }
    require(memory.offset == 0 || (parameter.bytes > 0 && memory.offset % parameter.bytes == 0),
            "the pointer is {} bytes inside its allocation, which is no whole number of elements of {} bytes",
            memory.offset, parameter.bytes > 0 ? std::to_string(parameter.bytes) : "an unknown number of");
    set_value(index + 1, static_cast<cl_long>(memory.offset / std::max<size_t>(parameter.bytes, 1)));
  }

  const UserKernel& kernel_;
  std::vector<Slot> slots_;
  std::vector<Kernel::Argument> arguments_;
  size_t local_bytes_ = kernel_.own_local_bytes_;
};

UserKernel::UserKernel(Device& device, Kernel& kernel, const std::vector<KernelParameter>& parameters)
    : device_(device),
      kernel_(kernel),
      parameters_(parameters),
      required_group_(kernel.handle().getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.hardware().handle)),
      own_local_bytes_(kernel.handle().getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.hardware().handle)),
      constant_bytes_(device.hardware().answer_to(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong{0})) {
  const size_t limit = device.hardware().local_memory_bytes;
  require(own_local_bytes_ <= limit, "kernel {} declares {} bytes of local memory, but {} has {}", kernel.name(),
          own_local_bytes_, device.hardware().name, limit);
  for (size_t i = 0; i < parameters.size(); i += carries_offset(parameters, i) ? 2 : 1) given_.push_back(i);
}

std::optional<Range> UserKernel::range_for(const clstream_grid& grid) const {
  const std::span items = grid.items;
  std::array<size_t, 3> group = std::to_array(grid.group);
  if (group == std::array<size_t, 3>{}) group = required_group_;
  Range range;
  range.dimensions = items[2] > 0 ? 3 : items[1] > 0 ? 2 : 1;
  range.grouped = group != std::array<size_t, 3>{};
  const Hardware& hardware = device_.hardware();
  const size_t most = required_group_[0] > 0 ? hardware.max_required_group_items : hardware.max_group_items;
  size_t group_items = 1;
  for (size_t d = 0; d < 3; ++d) {
    if (d < range.dimensions && items[d] == 0) return std::nullopt;
    range.group[d] = std::max<size_t>(group[d], 1);
    group_items *= range.group[d];
    if (range.group[d] > most || group_items > most || items[d] > SIZE_MAX / 2 ||
        (required_group_[d] != 0 && required_group_[d] != range.group[d])) {
      fail(CLSTREAM_INVALID_ARGUMENT, "kernel {} cannot run {} items in groups of {}: {}, and the kernel requires {}",
           kernel_.name(), fmt::join(items, "x"), fmt::join(group, "x"), largest_group_of(hardware),
           fmt::join(required_group_, "x"));
    }
    range.items[d] = (std::max<size_t>(items[d], 1) + range.group[d] - 1) / range.group[d] * range.group[d];
  }
  require_countable_groups(kernel_.name(), range);
  range.dimensions = range.items[2] > 1 ? 3 : range.items[1] > 1 ? 2 : 1;
  return range;
}

void UserKernel::launch(Stream& stream, const clstream_grid& grid, std::span<const clstream_argument> arguments) const {
  require(&stream.device() == &device_, "kernel {} was built for device {}, but the stream is on device {}",
          kernel_.name(), device_.index(), stream.device().index());
  if (arguments.size() != given_.size()) {
    std::vector<std::string_view> names;
    names.reserve(given_.size());
    for (const size_t index : given_) names.emplace_back(parameters_[index].name);
    fail(CLSTREAM_INVALID_ARGUMENT, "kernel {} takes {} arguments ({}), but got {}", kernel_.name(), given_.size(),
         fmt::join(names, ", "), arguments.size());
  }
  Arguments checked(*this);
  for (size_t i = 0; i < arguments.size(); ++i) {
    try {
      checked.set(given_[i], arguments[i]);
    } catch (const Failure& failure) {
      fail(failure.status(), "kernel {}, argument {} ({}): {}", kernel_.name(), i + 1, parameters_[given_[i]].name,
           failure.what());
    }
  }
  const auto range = range_for(grid);
  if (!range) return;
  checked.fit_constant_tables(stream);
  kernel_.enqueue(stream, *range, checked.all());
}

UserProgram& UserProgram::get(Device& device, Source source) {
  if (source.includes.has_atomics) use_atomics(source, device, Precision::fp32);
  if (source.includes.has_atomics && device.hardware().fp64) use_atomics(source, device, Precision::fp64);
  auto& program =
      state_of<GrowingMap<std::string, Once<std::unique_ptr<UserProgram>>>>(device)[source.text + source.options];
  return *program.get([&] { return std::make_unique<UserProgram>(device, source); });
}

UserProgram::UserProgram(Device& device, const Source& source)
    : device_(device), signatures_(signatures_of(device, source)), source_(runnable(device, source, signatures_)) {
  program_for(device, source_);
}

UserKernel& UserProgram::kernel(const std::string& name) {
  const auto found = signatures_.find(name);
  if (found == signatures_.end()) {
    std::vector<std::string_view> names;
    for (const auto& signature : signatures_) names.emplace_back(signature.first);
    fail(CLSTREAM_INVALID_ARGUMENT, "{} has no kernel \"{}\"; it has: {}", source_.name, name, fmt::join(names, ", "));
  }
  refuse_images(name, found->second);
  return kernels_[name].get([&] { return UserKernel(device_, Kernel::get(device_, source_, name), found->second); });
}

}  // namespace clstream::core
