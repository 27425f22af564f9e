#include "cli/verbs/run_checks.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cstring>
#include <fstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "offload/launcher.hpp"
#include "offload/readiness.hpp"

namespace clstream::cli {
namespace {

using namespace core;

[[noreturn]] void open_gpu_and_exit() try {
  Device& device = awaited_device(world_size().value_or(1));
  const Hardware& hardware = device.hardware();
  require(hardware.is_gpu(), "the device would be {}, which is no GPU. `clstream info` lists them all", hardware.name);
  require(hardware.fp64, "{} has no double precision", hardware.name);
  device.context();
  std::exit(0);
} catch (const std::exception&) {
  fmt::print(stderr, "clstream: --require-device: {}\n", current_failure().what());
  std::exit(1);
}

std::filesystem::path program_of(const std::string& command) {
  if (contains(command, "/")) return command;
  const std::string folders = raw_variable("PATH");
  for (const std::filesystem::path folder : split(folders, ":")) {
    if (access((folder / command).c_str(), X_OK) == 0) return folder / command;
  }
  return {};
}

// The loader itself names no loader either, but has a name of its own, as only a library does.
bool is_static_binary(const std::filesystem::path& program) {
  std::ifstream file(program, std::ios::binary);
  const auto read_at = [&](size_t place, auto& value) {
    return file.seekg(static_cast<std::streamoff>(place)).read(reinterpret_cast<char*>(&value), sizeof value).good();
  };
  ElfW(Ehdr) header{};
  if (!read_at(0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return false;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    if (!read_at(header.e_phoff + i * sizeof segment, segment) || segment.p_type == PT_INTERP) return false;
    ElfW(Dyn) entry{};
    for (size_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz; at += sizeof entry) {
      if (!read_at(segment.p_offset + at, entry) || entry.d_tag == DT_SONAME) return false;
    }
  }
  return true;
}

}  // namespace

// In a child, since a driver would leave its threads and settings to the command.
bool has_usable_gpu() {
  const auto of_command = signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child == 0) open_gpu_and_exit();
  int status = 0;
  require(child > 0 && waitpid(child, &status, 0) == child, "--require-device: {}", std::strerror(errno));
  signal(SIGCHLD, of_command);
  require(WIFEXITED(status), "--require-device: the driver has crashed");
  return WEXITSTATUS(status) == 0;
}

std::filesystem::path writable_report(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666));
  require(file.is_open(), "--report: \"{}\" cannot be written: {}", path, std::strerror(errno));
  return std::filesystem::absolute(path);
}

const char* obstacle_to_preloading(const std::string& command) {
  const std::filesystem::path program = program_of(command);
  struct stat status {};
  if (stat(program.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  if ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) return "a set-user-ID program";
  return is_static_binary(program) ? "a static binary" : nullptr;
}

}  // namespace clstream::cli
