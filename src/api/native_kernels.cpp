// clstream.h: users' own kernels.
#include <bit>

#include "api/handles.hpp"
#include "ops/user_kernels/user_kernel.hpp"
#include "ops/user_kernels/user_source.hpp"

using namespace clstream::core;

namespace {

std::vector<std::string> strings_in(const char* const* list) {
  std::vector<std::string> strings;
  for (; list != nullptr && *list != nullptr; ++list) strings.emplace_back(*list);
  return strings;
}

void build(clstream_device* device, const char* text, const char* const* defines, const char* const* include_folders,
           const auto& make_source, clstream_program** out_program) {
  require(text != nullptr, "the source or path is null");
  clstream_program*& program = result(out_program);
  const Source source = make_source(text, {strings_in(defines), strings_in(include_folders)});
  program =
      static_cast<clstream_program*>(Handles<UserProgram>::add_lasting(UserProgram::get(device_of(device), source)));
}

}  // namespace

clstream_status clstream_program_from_source(clstream_device* device, const char* source, const char* const* defines,
                                             const char* const* include_folders, clstream_program** out_program) {
  return guarded(__func__, [&] { build(device, source, defines, include_folders, source_from_text, out_program); });
}

clstream_status clstream_program_from_file(clstream_device* device, const char* path, const char* const* defines,
                                           const char* const* include_folders, clstream_program** out_program) {
  return guarded(__func__, [&] { build(device, path, defines, include_folders, source_from_file, out_program); });
}

clstream_status clstream_program_kernel(clstream_program* program, const char* name, clstream_kernel** out_kernel) {
  return guarded(__func__, [&] {
    require(name != nullptr, "the name is null");
    UserKernel& kernel = Handles<UserProgram>::find(program, "program")->kernel(name);
    produce(out_kernel, [&] { return Handles<UserKernel>::add_lasting(kernel); });
  });
}

clstream_argument clstream_argument_pointer(const void* device_pointer) {
  return {CLSTREAM_ARGUMENT_POINTER, 0, device_pointer, 0, 0};
}
clstream_argument clstream_argument_array(const void* device_pointer, int type) {
  return clstream_argument_typed(clstream_argument_pointer(device_pointer), type, Elements::of_type(type).bytes);
}
clstream_argument clstream_argument_int(int value) {
  return {CLSTREAM_ARGUMENT_INTEGER, sizeof value, nullptr, value, 0};
}
clstream_argument clstream_argument_long(long long value) {
  return {CLSTREAM_ARGUMENT_INTEGER, sizeof value, nullptr, value, 0};
}
clstream_argument clstream_argument_float(float value) {
  return {CLSTREAM_ARGUMENT_REAL, sizeof value, nullptr, 0, value};
}
clstream_argument clstream_argument_double(double value) {
  return {CLSTREAM_ARGUMENT_REAL, sizeof value, nullptr, 0, value};
}
clstream_argument clstream_argument_bytes(const void* value, size_t bytes) {
  return {CLSTREAM_ARGUMENT_BYTES, bytes, value, 0, 0};
}
clstream_argument clstream_argument_local(size_t bytes) { return {CLSTREAM_ARGUMENT_LOCAL, bytes, nullptr, 0, 0}; }
clstream_argument clstream_argument_typed(clstream_argument memory, int type, int element_bytes) {
  if (memory.kind == CLSTREAM_ARGUMENT_POINTER || memory.kind == CLSTREAM_ARGUMENT_LOCAL)
    memory.integer = std::bit_cast<long long>(Elements{type, element_bytes});
  return memory;
}

clstream_status clstream_kernel_launch(clstream_stream* stream, clstream_kernel* kernel, clstream_grid grid,
                                       const clstream_argument* arguments, int count) {
  return guarded(__func__, [&] {
    require(count == 0 || (count > 0 && arguments != nullptr), "there cannot be {} arguments at {}", count,
            fmt::ptr(arguments));
    const auto& user_kernel = *Handles<UserKernel>::find(kernel, "kernel");
    const auto on = stream != nullptr ? stream_of(stream) : default_stream(user_kernel.device());
    user_kernel.launch(*on, grid, {arguments, static_cast<size_t>(count)});
  });
}
