#include "runtime/cpu_workers.hpp"

#include <unistd.h>

#include "base/cores.hpp"
#include "base/text.hpp"
#include "runtime/compiler_use.hpp"

namespace clstream::core {
namespace {

// They are PoCL's only way to be told, before and from its version 4.
constexpr std::array worker_variables{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};

// The libraries and a first compile, and for each worker a stack, buffers and an arena of malloc.
size_t bytes_to_start(int workers) { return (size_t{512} + size_t{96} * workers) << 20; }

std::optional<int> workers_by_users_choice() {
  for (const char* name : worker_variables) {
    if (const char* value = std::getenv(name)) return std::max(parse_number(trimmed(value)).value_or(1), 1);
  }
  return std::nullopt;
}

}  // namespace

CpuWorkersFitted::CpuWorkersFitted(LentVariables& variables) {
  const auto on_node = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  own_cores_ = as_cpu_set(cores_of_thread(0));
  const Cores of_rank = cores_of_rank();
  const cpu_set_t cores = as_cpu_set(of_rank);
  const auto chosen = workers_by_users_choice();
  int workers = chosen.value_or(count_of(of_rank));
  while (!chosen && workers > 1 && !fits_in_address_space(bytes_to_start(workers))) --workers;
  require_address_space(bytes_to_start(workers), "starting an OpenCL driver");
  if (!chosen && workers < on_node) {
    for (const char* name : worker_variables) variables.set(name, std::to_string(workers));
  }
  sched_setaffinity(0, sizeof cores, &cores);
}

CpuWorkersFitted::~CpuWorkersFitted() { sched_setaffinity(0, sizeof own_cores_, &own_cores_); }

}  // namespace clstream::core
