#include <sys/mman.h>
#include <sys/resource.h>

#include <cstring>
#include <deque>

#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "base/thread.hpp"
#include "runtime/driver_guards.hpp"

namespace clstream::core {
namespace {

bool fits_in_address_space(size_t bytes) {
  if (!is_address_space_capped()) return true;
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

// Drivers and their loader take settings only from the environment, which is the host's. These last as long as this.
class TemporaryVariables : Immovable {
public:
  // The last goes first, so that no other entry moves.
  ~TemporaryVariables() {
    for (; !changes_.empty(); changes_.pop_back()) {
      const auto [name, hosts_entry] = changes_.back();
      hosts_entry != nullptr ? putenv(hosts_entry) : unsetenv(name);
    }
  }

  void set(const char* name, const std::string& value) {
    char* const given = std::getenv(name);
    changes_.emplace_back(name, given != nullptr ? given - std::strlen(name) - 1 : nullptr);
    if (given == nullptr) return append(fmt::format("{}={}", name, value));
    setenv(name, value.c_str(), 1);
  }
  void set_unless_given(const char* name, const std::string& value) {
    if (std::getenv(name) == nullptr) set(name, value);
  }

private:
  // Another thread may be reading the list, which setenv would free.
  static void append(const std::string& entry) {
    struct Entries : std::deque<std::string> {};
    struct Lists : std::deque<std::vector<char*>> {};
    auto& list = immortal<Lists>().emplace_back(environment_entries());
    list.insert(list.end(), {immortal<Entries>().emplace_back(entry).data(), nullptr});
    environ = list.data();
  }

  std::vector<std::pair<const char*, char*>> changes_;  // each name, and the host's NAME=value or null
};

// They are PoCL's only way to be told, before and from its version 4.
constexpr std::array worker_variables{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"};

// The libraries and a first compile, and for each worker a stack, buffers and an arena of malloc.
size_t bytes_to_start(int workers) { return (size_t{512} + size_t{96} * workers) << 20; }

// PoCL would start a worker for each core of the node, in every rank.
void fit_workers(TemporaryVariables& variables, const Cores& of_rank) {
  const char* chosen = std::getenv(worker_variables[0]);
  if (chosen == nullptr) chosen = std::getenv(worker_variables[1]);
  int workers = chosen != nullptr ? std::max(parse_number(trimmed(chosen)).value_or(1), 1) : count_of(of_rank);
  while (chosen == nullptr && workers > 1 && !fits_in_address_space(bytes_to_start(workers))) --workers;
  require_address_space(bytes_to_start(workers), "starting an OpenCL driver");
  if (chosen != nullptr || workers >= sysconf(_SC_NPROCESSORS_ONLN)) return;
  for (const char* name : worker_variables) variables.set(name, std::to_string(workers));
}

// Then this rank must share one of NVIDIA's with an earlier rank.
bool is_past_the_nodes_gpus() {
  const int rank = node_local_rank().value_or(0);
  int gpus = 0;
  const auto count = [&](const std::filesystem::path& file) {
    const std::string name = file.filename();
    gpus += name.starts_with("nvidia") && parse_number(name.substr(std::strlen("nvidia"))) ? 1 : 0;
  };
  if (rank > 0) for_each_file_in("/dev", count);
  return gpus > 0 && rank >= gpus;
}

}  // namespace

bool is_address_space_capped() { return std::min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA)) != RLIM_INFINITY; }

void require_address_space(size_t bytes, const char* purpose) {
  if (fits_in_address_space(bytes)) return;
  fail(CLSTREAM_OUT_OF_MEMORY,
       "{} takes {} MiB more address space than is in use, which ulimit -v or -d does not allow", purpose, bytes >> 20);
}

void start_drivers(const std::function<void()>& work) {
  const SignalsBlocked blocked;  // first, so that what was put off finds the host's handlers again
  const HandlersKept handlers;
  const Cores cores = cores_of_rank();
  TemporaryVariables variables;
  fit_workers(variables, cores);
  const auto run_on = [](const cpu_set_t& set) { sched_setaffinity(0, sizeof set, &set); };
  const AtEnd move_back([&, own = as_cpu_set(cores_of_thread(0))] { run_on(own); });
  run_on(as_cpu_set(cores));  // which PoCL's workers inherit
  const CompilerUse use;
  // To sort the platforms, ocl-icd would start every driver.
  variables.set_unless_given("OCL_ICD_PLATFORM_SORT", "none");
  // Or PoCL would have LLVM install its handlers, also an LLVM that the host has loaded.
  variables.set_unless_given("POCL_SIGFPE_HANDLER", "0");
  // NVIDIA sets up and tears down the processes' channels one after another, and runs only one process's at a time.
  if (is_gpu_shared || is_past_the_nodes_gpus()) variables.set_unless_given("CUDA_DEVICE_MAX_CONNECTIONS", "1");
  if (!unpack_folder().empty()) variables.set("POCL_CACHE_DIR", unpack_folder());
  const AtEnd adopt(adopt_unpack_folder);
  work();
}

}  // namespace clstream::core
