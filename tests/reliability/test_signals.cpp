// The host's signals and children behave as they do without us, on whatever driver is installed.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <sstream>
#include <thread>

#include "child.hpp"
#include "cold.hpp"
#include "problem.hpp"

namespace {

std::atomic<int> signals_handled = 0;
void count_signal(int /*number*/) { ++signals_handled; }

std::string members_of(const sigset_t& set) {
  std::string members;
  for (int number = 1; number < NSIG; ++number) members += sigismember(&set, number) == 1 ? 'x' : '.';
  return members;
}

// A line for each signal, and for all else that a driver may touch.
std::vector<std::string> state_of_process() {
  constexpr int added_by_libc = 0x04000000;
  std::vector<std::string> lines;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    std::ostringstream line;
    line << "signal " << number << ": " << reinterpret_cast<void*>(action.sa_handler) << ' '
         << (action.sa_flags & ~added_by_libc) << ' ' << members_of(action.sa_mask);
    lines.push_back(line.str());
  }
  sigset_t blocked;
  stack_t stack{};
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  sigaltstack(nullptr, &stack);
  lines.push_back("blocked: " + members_of(blocked));
  lines.push_back("stack: " + std::to_string(stack.ss_size));
  return lines;
}

std::string values_of_variables() {
  std::string values;
  for (const char* name : {"POCL_CACHE_DIR", "POCL_SIGFPE_HANDLER", "POCL_MAX_PTHREAD_COUNT", "OCL_ICD_PLATFORM_SORT"})
    values += std::getenv(name) != nullptr ? std::getenv(name) : "unset";
  return values;
}

}  // namespace

CHILD_CASE("looking for children all the time") {
  if (std::getenv("ADOPTS") != nullptr) REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  std::signal(SIGCHLD, std::getenv("IGNORES") != nullptr ? SIG_IGN : count_signal);
  std::atomic<int> sightings = 0;
  const std::jthread reaper([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); usleep(200)) sightings += waitpid(-1, nullptr, WNOHANG) != -1 ? 1 : 0;
  });
  CHECK(set_by_new_kernel(42) == 42);
  CHECK(sightings + signals_handled == 0);
}

CHILD_CASE("dividing by zero") {
  std::signal(SIGFPE, [](int) { _exit(17); });
  CHECK(set_by_new_kernel(42) == 42);
  const volatile int pools = 0;
  const volatile int bands = 200;
  std::printf("%d\n", bands / pools);
}

TEST_SUITE_BEGIN("signals");

TEST_IN_CHILD("every signal's action and mask are after a cold start as they were before", Cold().environment()) {
  std::signal(SIGUSR1, count_signal);
  std::signal(SIGXCPU, count_signal);
  std::signal(SIGHUP, SIG_IGN);
  const std::vector<std::string> before = state_of_process();
  const std::string variables = values_of_variables();
  CHECK(set_by_new_kernel(42) == 42);
  solve_and_check(Problem({CLSTREAM_FLOAT, {3, 4}, {2}, {5}}));
  const std::vector<std::string> after = state_of_process();
  for (size_t i = 0; i < before.size(); ++i) CHECK(after[i] == before[i]);
  CHECK(values_of_variables() == variables);
  // The driver's threads exist by now, and one that took this signal would end the process.
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  kill(getpid(), SIGUSR2);
  usleep(100'000);
  CHECK(sigwaitinfo(&awaited, nullptr) == SIGUSR2);
}

TEST_IN_CHILD("no signal is lost during a start or a compile, and none to the job's processes upsets one",
              Cold().environment()) {
  setsid();
  std::signal(SIGUSR1, count_signal);
  std::signal(SIGINT, [](int) {});
  int sent = 0;
  std::jthread scheduler([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++sent) raise(SIGUSR1), kill(0, SIGINT), usleep(1000);
  });
  CHECK(set_by_new_kernel(42) == 42);
  scheduler.request_stop();
  scheduler.join();
  CHECK((sent > 0 && signals_handled == sent));
}

TEST_CASE("the host sees no child that it has not started, whatever it does about them") {
  for (const char* habit : {"COUNTS=1", "IGNORES=1", "ADOPTS=1"}) check_passes_cold("looking for children*", {habit});
}

TEST_IN_CHILD("no process of ours keeps the host's files open", Cold().environment()) {
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_NONBLOCK) == 0);
  CHECK(set_by_new_kernel(42) == 42);
  close(ends[1]);
  char byte = 0;
  CHECK(read(ends[0], &byte, 1) == 0);
}

#ifdef __x86_64__
TEST_CASE("the host's division by zero is its own to handle") {
  CHECK(run_child("dividing by zero", Cold().environment()).exit_code == 17);
}
#endif

TEST_SUITE_END();
