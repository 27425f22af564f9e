// Runs cases on another library for `clstream bench --against`. Both export the same names, so this is a process of
// its own, which does not load ours.
//
// It reads a command a line on descriptor 3, and answers each there with a line: "ok" and a value, or what went wrong.
#include <dlfcn.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <sstream>

#include "cli/measure/bench_case.hpp"

// Backends expect DBCSR's timers from their host.
extern "C" void c_dbcsr_timeset(const char** /*name*/, const int* /*length*/, int* /*handle*/) {}
extern "C" void c_dbcsr_timestop(const int* /*handle*/) {}

using namespace clstream::cli;

namespace {

void load(Backend& backend, const char* path, int device) {
  void* library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw NotServed(dlerror());
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define LOOK_UP(name) backend.name.function = reinterpret_cast<decltype(&name)>(dlsym(library, #name));
  CLSTREAM_BACKEND_ENTRIES(LOOK_UP)
  backend.start(device);
}

Description read_description(std::istream& words) {
  Description description;
  int type = 0;
  words >> description.operation >> description.order >> description.sizes >> type >> description.count;
  description.type = static_cast<clstream_type>(type);
  return description;
}

std::string answer(const char* library, std::istringstream command, Backend& backend, BenchCase& bench_case) try {
  std::string verb;
  command >> verb;
  std::ostringstream reply("ok ", std::ios::ate);
  if (int device = 0; verb == "load" && command >> device) load(backend, library, device);
  if (verb == "prepare") {
    bench_case = {};
    bench_case = dbcsr_case(backend, read_description(command));
  }
  if (verb == "check") reply << bench_case.is_right();
  if (double budget = 0; verb == "time" && command >> budget) {
    reply << seconds_per_run(budget, bench_case.queue, [&] { backend.sync(); });
  }
  return reply.str();
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int channel = 3;
  std::FILE* commands = argc == 2 ? fdopen(channel, "r") : nullptr;
  if (commands == nullptr) {
    std::fputs("This is a helper of: clstream bench --against LIBRARY\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // while it is stopped, it would not notice that the command has gone
  Backend backend;
  BenchCase bench_case;
  for (std::array<char, 65536> line{}; std::fgets(line.data(), line.size(), commands) != nullptr;) {
    dprintf(channel, "%s\n", answer(argv[1], std::istringstream(line.data()), backend, bench_case).c_str());
  }
  _exit(0);  // not every library survives its own exit handlers
}
