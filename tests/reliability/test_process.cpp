// No hang, crash or abort, whatever the host's process does. It gets its result, or an error that names the cause.
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "child.hpp"
#include "cold.hpp"
#include "support.hpp"

namespace {

using namespace std::chrono_literals;

void compile_until_refused(const std::stop_token& stop) try {
  for (int value = 1; !stop.stop_requested(); ++value) set_by_new_kernel(value);
} catch (const clstream::Error& error) {
  std::puts(error.what());
}

void fill_on(const char* stream_name) {
  const clstream::Stream stream(stream_name);
  clstream::Buffer<int>(1).zero(stream);
  stream.sync();
}

}  // namespace

CHILD_CASE("leaving while another thread compiles") {
  std::atexit([] { std::this_thread::sleep_for(1s); });
  CHECK(set_by_new_kernel(0) == 0);
  std::thread(compile_until_refused, std::stop_token()).detach();
  std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(std::getenv("DELAY"))));
  if (std::getenv("FROM_THREAD") != nullptr) std::jthread([] { std::exit(0); }).join();
}

// The driver's first compile is under way when a thread that it has never seen ends the process.
CHILD_CASE("a watchdog's exit") {
  const clstream::Buffer<int> started(1);
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(std::getenv("DELAY"))));
    std::exit(0);
  }).detach();
  // With no launch, at which the PoCL behind a posing GPU would compile unguarded.
  clstream_program* program = nullptr;
  for (int value = 0; true; ++value) {
    if (clstream_program_from_source(nullptr, source_that_sets(value).c_str(), nullptr, nullptr, &program) != 0)
      pause();
  }
}

CHILD_CASE("one new kernel") { CHECK(set_by_new_kernel(42) == 42); }

CHILD_CASE("counting workers") {
  const int workers = device_info().compute_units;
  CHECK(std::getenv("POCL_MAX_PTHREAD_COUNT") == nullptr);
  std::cout << "workers: " << workers << '\n';
}

CHILD_CASE("tracing alone") { fill_on("of the subprocess"); }

CHILD_CASE("tracing around children") {
  const clstream::Stream before("before the children");
  CHECK(status_of_fork([] { std::exit(0); }) == 0);
  run_passing_child("tracing alone");
  fill_on("after the children");
}

TEST_SUITE_BEGIN("process");

TEST_IN_CHILD("a forked child never hangs on another thread's lock", Cold().environment()) {
  const clstream::Buffer<int> memory(1);
  const std::jthread builder(compile_until_refused);
  for (int value = 1; value <= 30; ++value) {
    std::this_thread::sleep_for(20ms);
    const auto in_child = [&] {
      clstream_program* program = nullptr;
      const std::string source = source_that_sets(1 + value / 15);
      const clstream_status status = clstream_program_from_source(nullptr, source.c_str(), nullptr, nullptr, &program);
      const bool is_built_or_refused = status == CLSTREAM_OK || occurrences(clstream_last_error(), "forked") == 1;
      _exit(is_built_or_refused && clstream_memory_fill(nullptr, memory.data(), 0, 4) == CLSTREAM_DEVICE_LOST ? 0 : 1);
    };
    CHECK(status_of_fork(in_child) == 0);
  }
}

TEST_CASE("an exit waits for the compiler") {
  for (const std::string delay : {"60", "170", "250"}) check_passes_cold("leaving while*", {"DELAY=" + delay});
  check_passes_cold("leaving while*", {"DELAY=120", "FROM_THREAD=1"});
}

TEST_CASE("any thread may end the process during the first compile") {
  for (const std::string delay : {"10", "40", "100", "300"}) {
    check_passes_cold("a watchdog's exit", {"DELAY=" + delay});
    check_passes_cold("a watchdog's exit", posing_as("sm_70", {"DELAY=" + delay}));  // which compiles in the process
  }
}

TEST_IN_CHILD("a cancelled thread ends after its call", {}) {
  const SlowWork work;
  const TestStream stream;
  for (int i = 0; i < 3; ++i) work.queue(stream);
  pthread_t waiter{};
  const auto wait_for_ever = [](void* handle) -> void* {
    while (clstream_stream_sync(static_cast<clstream_stream*>(handle)) == CLSTREAM_OK) pthread_testcancel();
    return nullptr;
  };
  pthread_create(&waiter, nullptr, wait_for_ever, static_cast<clstream_stream*>(stream));
  std::this_thread::sleep_for(10ms);
  pthread_cancel(waiter);
  void* result = nullptr;
  pthread_join(waiter, &result);
  CHECK(result == PTHREAD_CANCELED);
  CHECK(work.result().read(stream)[0] == 3 * work.amount());
}

TEST_CASE("under a cap on the address space, a job runs or is told of the cap") {
  for (const int megabytes : {200, 350, 600, 700, 800, 1000, 4000}) {
    const std::string cap = "--as=" + std::to_string(size_t{1} * megabytes << 20);
    const Outcome outcome = run_child("one new kernel", Cold().environment(posing_as("cpu")), {"prlimit", cap});
    INFO(megabytes, " MB: ", outcome.output);
    CHECK((outcome.exit_code == 0 ||
           (megabytes < 4000 && outcome.exit_code == 1 && occurrences(outcome.output, "ulimit -v") > 0)));
  }
}

TEST_CASE("a process that is bound to one core gets one worker") {
  const auto workers_under = [](const std::vector<std::string>& launcher) {
    const Outcome outcome = run_child("counting workers", posing_as("cpu"), launcher);
    CHECK(outcome.exit_code == 0);
    return outcome.output;
  };
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  check_mentions(workers_under({}), {"workers: " + std::to_string(CPU_COUNT(&cores)) + "\n"});
  check_mentions(workers_under({"taskset", "-c", std::to_string(sched_getcpu())}), {"workers: 1\n"});
}

TEST_CASE("no handle passes for one of another kind") {
  const TestStream stream;
  const TestEvent event;
  clstream_device* device = device_at(0);
  const auto built = clstream::Program::from_source(source_that_sets(1));
  clstream_program* program = built.get();
  clstream_kernel* kernel = built.kernel("set").get();
  const OnDevice memory(std::vector{0});
  const clstream_argument argument = clstream_argument_pointer(memory.get());
  const auto check_others = [&](const void* own, const char* kind, const auto& use) {
    for (void* handle : std::initializer_list<void*>{stream, event, device, program, kernel, memory.get(), &device}) {
      if (handle != own) check_refusal(use(handle), {kind});
    }
  };
  check_others(stream, "stream",
               [](void* handle) { return clstream_stream_sync(static_cast<clstream_stream*>(handle)); });
  check_others(event, "event", [](void* handle) { return clstream_event_sync(static_cast<clstream_event*>(handle)); });
  check_others(device, "device",
               [](void* handle) { return clstream_device_sync(static_cast<clstream_device*>(handle)); });
  check_others(program, "not a live program", [&](void* handle) {
    return clstream_program_kernel(static_cast<clstream_program*>(handle), "set", &kernel);
  });
  check_others(kernel, "not a live kernel", [&](void* handle) {
    return clstream_kernel_launch(nullptr, static_cast<clstream_kernel*>(handle), {{1}, {}}, &argument, 1);
  });
}

TEST_CASE("children leave their parent's timeline alone") {
  const TemporaryFolder folder;
  Environment environment{"CLSTREAM_TRACE=" + (folder.path() / "trace.json").string()};
  SUBCASE("with locks") {}
  SUBCASE("on a file system without") { environment = posing_as("cpu", {environment[0], "TEST_DRIVER_NO_FLOCK=1"}); }
  run_passing_child("tracing around children", environment);
  REQUIRE(folder.files().size() == 2);
  for (const auto& file : folder.files()) {
    const std::string text = read_file(file);
    const int of_parent = file.filename() == "trace.json" ? 1 : 0;
    CHECK(nlohmann::json::accept(text));
    CHECK(occurrences(text, "the children") == 2 * of_parent);
    CHECK(occurrences(text, "of the subprocess") == 1 - of_parent);
  }
}

TEST_SUITE_END();
