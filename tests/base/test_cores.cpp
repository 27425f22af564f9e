// A rank's cores are found however OpenMP has bound the caller, and our threads run on all of them.
#include <dlfcn.h>

#include "base/thread.hpp"
#include "child.hpp"
#include "support.hpp"

using namespace clstream::core;

namespace {

Cores set_of(std::initializer_list<int> members) {
  Cores cores;
  for (const int core : members) cores.set(core);
  return cores;
}

std::vector<std::string> own_cores() {
  std::vector<std::string> names;
  for (size_t core = 0; core < cores_at_load.size(); ++core) {
    if (cores_at_load[core]) names.push_back(std::to_string(core));
  }
  return names;
}

bool is_blocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

void on_our_thread(const std::function<void()>& work) {
  side_by_side({[] {}, work});
}

void bind_to(const std::string& core) {
  const cpu_set_t cores = as_cpu_set(set_of({std::stoi(core)}));
  REQUIRE(sched_setaffinity(0, sizeof cores, &cores) == 0);
}

// LLVM's is not installed everywhere.
std::vector<std::string> openmp_runtimes() {
  std::vector<std::string> runtimes{"libgomp.so.1"};
  if (run_child("binding by OpenMP", {"RUNTIME=libomp.so.5"}).output.find("no runtime") == std::string::npos)
    runtimes.emplace_back("libomp.so.5");
  return runtimes;
}

void check_cores(const std::string& runtime, Environment environment, size_t expected) {
  INFO(runtime, " with ", environment.front());
  const std::string count = std::to_string(expected);
  environment.push_back("RUNTIME=" + runtime);
  const std::string line = "the rank has " + count + ", and our thread " + count + "\n";
  check_mentions(run_passing_child("binding by OpenMP", environment), {line});
  environment.push_back("LD_PRELOAD=" + runtime);
  check_mentions(run_passing_child("binding by OpenMP", environment), {line});
}

}  // namespace

CHILD_CASE("binding by OpenMP") {
  void* const runtime = dlopen(std::getenv("RUNTIME"), RTLD_NOW | RTLD_LOCAL);
  REQUIRE_MESSAGE(runtime != nullptr, "no runtime");
  const Cores of_caller = cores_of_thread(0);
  const Cores before_first_use = cores_of_rank();
  CHECK(cores_of_thread(0) == of_caller);
  reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_max_threads"))();
  CHECK(cores_of_rank() == before_first_use);
  Cores of_ours;
  on_our_thread([&] { of_ours = cores_of_thread(0); });
  std::printf("the rank has %zu, and our thread %zu\n", cores_of_rank().count(), of_ours.count());
}

CHILD_CASE("binding by MPI_Init") {
  bind_to(own_cores().back());
  CHECK(cores_of_rank() == cores_of_thread(0));
}

TEST_CASE("OpenMP's binding takes no core from the rank, unless it lists fewer") {
  const std::vector<std::string> cores = own_cores();
  for (const std::string& runtime : openmp_runtimes()) {
    check_cores(runtime, {"OMP_PROC_BIND=true"}, cores.size());
    check_cores(runtime, {"OMP_PLACES=threads"}, cores.size());
    check_cores(runtime, {"KMP_AFFINITY=granularity=fine,compact"}, cores.size());
    check_cores(runtime, {"OMP_PLACES={" + cores.back() + "}"}, 1);
    check_cores(runtime, {"GOMP_CPU_AFFINITY=" + cores.front() + " " + cores.back()},
                std::min<size_t>(cores.size(), 2));
  }
}

TEST_CASE("a launcher's binding holds, before the program starts or after") {
  run_passing_child("binding by MPI_Init");
  run_passing_child("binding by MPI_Init", {"OMP_PROC_BIND=true"});
  on_our_thread([] {
    bind_to(own_cores().front());
    for (const std::string& runtime : openmp_runtimes()) check_cores(runtime, {"OMP_PROC_BIND=true"}, 1);
  });
}

TEST_CASE("lists of cores are read as OpenMP's runtimes do") {
  CHECK(cores_in_ranges("0 3,4-9:2") == set_of({0, 3, 4, 6, 8}));
  CHECK(cores_in_ranges("7,{1,2},4-5],explicit") == set_of({1, 2, 4, 5, 7}));
  CHECK(cores_in_ranges("compact,1,0").none());
  CHECK(cores_in_intervals("{0:2}:2:8, {4,5,!5}") == set_of({0, 1, 4, 8, 9}));
  CHECK(cores_in_intervals("{6:2:-2},1:2,!{2}") == set_of({1, 4, 6}));
  CHECK(cores_in_intervals("cores(4)").none());
  CHECK(cores_in_intervals("{5000},{99999999999}").none());
}

TEST_CASE("our threads take their own faults, but no signal that is sent to the process") {
  const auto is_blocked_in_ours = [](int signal) {
    bool answer = false;
    on_our_thread([&] { answer = is_blocked(signal); });
    return answer;
  };
  for (const int signal : {SIGUSR1, SIGTERM, SIGXCPU, SIGALRM, SIGCHLD, SIGRTMIN}) {
    CHECK(is_blocked_in_ours(signal));
    CHECK(!is_blocked(signal));
  }
  CHECK(!is_blocked_in_ours(SIGSEGV));
}

TEST_CASE("work on another thread hands back its exception, and ends even if the caller's fails") {
  const auto failing = [] { throw std::range_error(""); };
  CHECK_THROWS_AS(on_our_thread(failing), std::range_error);
  bool has_run = false;
  CHECK_THROWS_AS(side_by_side({failing, [&] { has_run = true; }}), std::range_error);
  CHECK(has_run);
}
