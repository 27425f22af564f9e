// Settings, missing drivers, and the kernel cache.
#include <clstream/dbcsr.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <iostream>
#include <set>

#include "base/settings.hpp"
#include "child.hpp"
#include "problem.hpp"

CHILD_CASE("one small product") {
  const OnDevice a(std::vector{2.0});
  const OnDevice c(std::vector{1.0});
  const clstream_offsets entry{0, 0, 0};
  OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 1, 1, 1, {1, 0}, a.get(), a.get(), c.get(), &entry, 1));
  CHECK(c.read()[0] == 5);
}

CHILD_CASE("naming the device") { std::cout << "chosen: " << device_info().name << '\n'; }

CHILD_CASE("mending a setting") {
  int count = 0;
  check_failure(clstream_device_count(&count), CLSTREAM_INVALID_SETTING, {"CLSTREAM_KERNELS"});
  unsetenv("CLSTREAM_KERNELS");
  OK(clstream_device_count(&count));
  CHECK(count > 0);
}

CHILD_CASE("without a driver") {
  int count = -1;
  OK(clstream_device_count(&count));
  CHECK(count == 0);
  OK(c_dbcsr_acc_init());
  OK(c_dbcsr_acc_get_ndevices(&count));
  CHECK(count == 0);
  void* pointer = nullptr;
  check_failure(clstream_memory_allocate(nullptr, 8, &pointer), CLSTREAM_NO_DEVICE, {"Install", "pocl"});
  OK(c_dbcsr_acc_dev_mem_deallocate(nullptr));
  OK(c_dbcsr_acc_stream_destroy(nullptr));
  OK(c_dbcsr_acc_finalize());
}

CHILD_CASE("threads that want the same kernel") {
  const Problem problem({CLSTREAM_DOUBLE, {3, 4}, {2}, {5}});
  std::vector<std::future<void>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, [&] { solve_and_check(problem); });
  for (auto& thread : threads) thread.get();
}

CHILD_CASE("contended atomics") {
  for (const clstream_type type : {CLSTREAM_FLOAT, CLSTREAM_DOUBLE}) {
    solve_and_check(Problem({type, {3, 4}, {2}, {5}, 3000, Order::one_c}));
  }
}

CHILD_CASE("naming the ranks") {
  std::cout << "rank " << clstream::core::world_rank().value_or(-1) << ", on its node "
            << clstream::core::node_local_rank().value_or(-1) << '\n';
}

TEST_SUITE_BEGIN("settings");

TEST_CASE("each launcher's ranks are known, and count for more than those of a Slurm job around it") {
  const std::vector<std::pair<std::string, std::string>> launchers{
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"},
      {"MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_LOCAL_RANK"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_LOCAL_RANK"},
      {"PMI_RANK", "MPI_LOCALRANKID"},
      {"PMI_RANK", "PMI_LOCAL_RANK"},
      {"PALS_RANKID", "PALS_LOCAL_RANKID"},
      {"ALPS_APP_PE", "PMI_LOCAL_RANK"},
      {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_LOCAL_RANK"},
      {"FLUX_TASK_RANK", "FLUX_TASK_LOCAL_ID"}};
  for (const auto& [world, local] : launchers) {
    check_mentions(
        run_passing_child("naming the ranks", {world + "=11", local + "=3", "SLURM_PROCID=0", "SLURM_LOCALID=0"}),
        {"rank 11, on its node 3"});
  }
}

TEST_CASE("a bad setting is an error that lists the good values") {
  const auto refused = [](const std::string& setting, std::initializer_list<std::string> parts) {
    const Outcome outcome = run_child("one small product", {setting});
    CHECK(outcome.exit_code == 1);
    check_mentions(outcome.output, parts);
  };
  refused("CLSTREAM_KERNELS=fast", {"CLSTREAM_KERNELS=\"fast\"", "portable, mma"});
  refused("CLSTREAM_ATOMICS=yes", {"CLSTREAM_ATOMICS", "cas"});
  refused("CLSTREAM_SPECIALIZE=often", {"always, never"});
  refused("CLSTREAM_VERBOSE=1x", {"0, 1, 2, 3"});
  refused("CLSTREAM_CHECK=2", {"CLSTREAM_CHECK", "0, 1"});
  refused("CLSTREAM_DEVICE=abacus", {"abacus", "gpu, cpu, indices", device_info().name});
  refused("CLSTREAM_DEVICE=0,99", {"0,99", "matches no device"});
  refused(device_info().is_gpu != 0 ? "CLSTREAM_KERNELS=cpu" : "CLSTREAM_KERNELS=mma", {"does not work on"});
  run_passing_child("mending a setting", {"CLSTREAM_KERNELS=fast"});
}

TEST_CASE("settings are read as people type them") {
  std::string shouted = device_info().name;
  std::ranges::transform(shouted, shouted.begin(), toupper);
  const std::string kind = device_info().is_gpu != 0 ? " GPU\r" : " Cpu\r";
  for (const std::string& wish : {kind, shouted.substr(1), std::string(" 0; 0,"), std::string()}) {
    check_mentions(run_passing_child("naming the device", {"CLSTREAM_DEVICE=" + wish}),
                   {std::string("chosen: ") + device_info().name});
  }
  const std::string output = run_passing_child(
      "one small product", {"CLSTREAM_KERNELS= Portable ", "CLSTREAM_VERBOSE=3\r", "CLSTREAM_CHECK=ON",
                            "CLSTREAM_SPECIALIZE=NEVER", "CLSTREAM_ATOMICS=\tCAS"});
  check_mentions(output, {"portable.cl", "CLSTREAM_ATOMICS_CAS", "launch multiply_batch"});
}

TEST_CASE("paths are read as people type them") {
  const TemporaryFolder home;
  const auto run_at_home = [&](const std::string& setting) {
    return run_program(
        {"env", "-C", home.path(), built_file("clstream-tests"), "--no-skip", "--test-case=one small product"},
        {"HOME=" + home.path().string(), setting});
  };
  for (const char* setting :
       {"CLSTREAM_CACHE_DIR=~/kernels", "CLSTREAM_CACHE_DIR=On", "CLSTREAM_TRACE=yes", "CLSTREAM_TRACE='a b.json'"})
    CHECK(run_at_home(setting).exit_code == 0);
  check_mentions(run_at_home("CLSTREAM_CACHE_DIR=$SCRATCH/kernels").output, {"$SCRATCH", "only a shell would expand"});
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(home.path())) names.insert(entry.path().filename());
  CHECK(names == std::set<std::string>{"a b.json", "clstream-trace.json", "kernels"});
}

TEST_CASE("with no driver the count is 0, and the first call that needs one says what to install") {
  const TemporaryFolder no_drivers;
  run_passing_child("without a driver", {"OCL_ICD_VENDORS=" + no_drivers.path().string(), "OCL_ICD_FILENAMES="});
}

TEST_CASE("the default atomics and compare-and-swap both hold under contention") {
  for (const std::string method : {"auto", "cas"}) {
    run_passing_child("contended atomics", {"CLSTREAM_KERNELS=portable", "CLSTREAM_ATOMICS=" + method});
  }
}

TEST_CASE("a failed build reports its log") {
  const bool amd = std::string(device_info().name).starts_with("gfx");
  const Outcome outcome = run_child(
      "one small product", {"CLSTREAM_KERNELS=portable", amd ? "CLSTREAM_ATOMICS=ptx" : "CLSTREAM_ATOMICS=amd"});
  CHECK(outcome.exit_code == 1);
  check_mentions(outcome.output, {"does not build", amd ? "asm" : "__builtin_amdgcn_global_atomic_fadd_f64"});
}

TEST_CASE("a kernel is built once for all threads, and a second process compiles nothing") {
  const TemporaryFolder folder;
  const Environment environment{"CLSTREAM_VERBOSE=2", "CLSTREAM_KERNELS=portable",
                                "CLSTREAM_CACHE_DIR=" + (folder.path() / "a new folder").string()};
  const std::string first = run_passing_child("threads that want the same kernel", environment);
  CHECK(occurrences(first, "built portable.cl") == 1);
  CHECK(occurrences(first, "built atomics_test.cl") >= 1);
  const std::string second = run_passing_child("threads that want the same kernel", environment);
  CHECK(occurrences(second, "built ") == 0);
  CHECK(occurrences(second, "loaded portable.cl") == 1);
  CHECK(occurrences(second, "atomics_test.cl") == 0);
}

TEST_CASE("the cache is under XDG_CACHE_HOME unless it is off") {
  const TemporaryFolder home;
  const std::string cache_home = "XDG_CACHE_HOME=" + home.path().string();
  run_passing_child("one small product", {cache_home, "CLSTREAM_CACHE_DIR=Off"});
  CHECK_FALSE(exists(home.path() / "clstream"));
  run_passing_child("one small product", {cache_home, "CLSTREAM_CACHE_DIR="});
  CHECK_FALSE(is_empty(home.path() / "clstream"));
}

TEST_SUITE_END();
