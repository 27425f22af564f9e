// What surrounds a driver that starts, compiles or loads a kernel, so that the host's process stays its own.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <functional>

#include "base/imports.hpp"
#include "runtime/opencl.hpp"

namespace clstream::core {

// Calls `work`, in which drivers may start. Throws if the address space has no room for one.
void start_drivers(const std::function<void()>& work);

// Whether other ranks use the GPU too. Where that is known in time, it is set before the start.
inline std::atomic<bool> is_gpu_shared = false;

// PoCL unpacks each binary into its cache folder, and aborts if a file is missing there at a launch: because the folder
// was full, or another rank was replacing the file. So each process gives it a folder of its own, which PoCL makes when
// it starts. Empty if no place will do, and then PoCL chooses one.
const std::filesystem::path& unpack_folder();
// After a start. If PoCL has made the folder, the exit removes it. So are those that killed processes have left.
void adopt_unpack_folder();
// Throws if the folder is in use, and could not take that much more.
void require_room_to_unpack(size_t bytes);

// By `ulimit -v` or `-d`.
bool is_address_space_capped();
// A driver that runs out of it aborts.
void require_address_space(size_t bytes, const char* purpose);

// Whether another thread's exit has begun, so that this one may no longer compile.
bool is_compiler_closed();

// How many of the following there have been. Nothing while there is one.
std::optional<long> finished_compiler_uses();

// Hold one while a driver starts or may compile, when it survives neither an exit nor a lack of address space. An exit
// waits for it. Throws if an exit has begun, or room is short.
class CompilerUse {
public:
  CompilerUse();
  ~CompilerUse();

private:
  TrapsSuspended quiet_;
};

// Drivers that hold LLVM install its signal handlers, which swallow SIGUSR1 and SIGXCPU.
// Hold one while a driver is loaded, starts or builds. Libraries that were loaded under an earlier one can install no
// handler on this thread, so that the host's others lose no signal even for a moment. What a newer library installs is
// taken back at the end. What the host itself installs meanwhile stays.
class HandlersKept : Immovable {
public:
  HandlersKept();
  ~HandlersKept();

private:
  Libraries libraries_ = loaded_libraries();
  std::array<struct sigaction, NSIG> actions_{};
  stack_t stack_{};
};

}  // namespace clstream::core
