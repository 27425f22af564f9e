#include "runtime/cpu_workers.hpp"

#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "runtime/compiler_use.hpp"

namespace clstream::core {
namespace {

// They are PoCL's only way to be told, before and from its version 4.
constexpr std::array worker_variables{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};

// The libraries and a first compile, and for each worker a stack, buffers and an arena of malloc.
size_t bytes_to_start(int workers) { return (size_t{512} + size_t{96} * workers) << 20; }

// OpenMP may have bound the calling thread to one of them.
cpu_set_t cores_of_all_threads(cpu_set_t cores) {
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    cpu_set_t more;
    if (sched_getaffinity(std::stoi(thread.path().filename()), sizeof more, &more) == 0) CPU_OR(&cores, &cores, &more);
  }
  return cores;
}

std::optional<int> workers_by_users_choice() {
  for (const char* name : worker_variables) {
    if (const char* value = std::getenv(name)) return std::max(parse_number(trimmed(value)).value_or(1), 1);
  }
  return std::nullopt;
}

}  // namespace

CpuWorkersFitted::CpuWorkersFitted(LentVariables& variables) {
  const auto on_node = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  const bool knows_cores = sched_getaffinity(0, sizeof own_cores_, &own_cores_) == 0;
  const cpu_set_t cores = cores_of_all_threads(own_cores_);
  const auto chosen = workers_by_users_choice();
  int workers = chosen.value_or(knows_cores ? CPU_COUNT(&cores) : on_node);
  while (!chosen && workers > 1 && !fits_in_address_space(bytes_to_start(workers))) --workers;
  require_address_space(bytes_to_start(workers), "starting an OpenCL driver");
  if (!chosen && workers < on_node) {
    for (const char* name : worker_variables) variables.set(name, std::to_string(workers));
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

CpuWorkersFitted::~CpuWorkersFitted() { sched_setaffinity(0, sizeof own_cores_, &own_cores_); }

}  // namespace clstream::core
