// What job scripts rely on: the choice of device, LIBXSTREAM's variables, ranks, and the summary.
#include <clstream/dbcsr.h>
#include <libxstream/libxstream.h>

#include <algorithm>
#include <iostream>

#include "child.hpp"
#include "problem.hpp"

namespace {

std::string visible_among(const std::string& poses, const Environment& more = {}) {
  return run_passing_child("listing the devices", posing_as(poses, more));
}

}  // namespace

CHILD_CASE("listing the devices") {
  int count = 0;
  OK(clstream_device_count(&count));
  const std::string name = device_info().name;
  const bool posed = name.ends_with("GPU") || name.starts_with("FPGA");
  std::cout << count << " visible, default " << device_info().index << " is " << (posed ? name : "the CPU") << '\n';
}

CHILD_CASE("a device without FP64") {
  const OnDevice data(std::vector(3, 2.0));
  const OnDevice stack(std::vector{1, 2, 3});
  OK(libsmm_acc_transpose(stack.get(), 0, 1, data.get(), dbcsr_type_real_8, 1, 1, 80, nullptr));
  CHECK(libsmm_acc_process(nullptr, stack.get(), 1, dbcsr_type_real_8, data.get(), data.get(), data.get(), 1, 1, 1, 80,
                           1, nullptr, nullptr) == CLSTREAM_UNSUPPORTED);
  CHECK(data.read() == std::vector(3, 2.0));
}

CHILD_CASE("atomics that do nothing") {
  const OnDevice data(std::vector(1, 2.0));
  const clstream_offsets entry{0, 0, 0};
  for (int i = 0; i < 3; ++i) {
    check_failure(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 1, 1, 1, {1, 0}, data.get(), data.get(),
                                          data.get(), &entry, 1),
                  CLSTREAM_UNSUPPORTED, {"no working atomic add"});
  }
}

CHILD_CASE("a job to sum up") {
  const OnDevice a(std::vector(250'000, 1.0));
  const OnDevice c(std::vector(125'000, 0.0));
  const std::vector<clstream_offsets> entries(100);
  const std::vector<clstream_task> tasks{{100, 100, 100, 0, 0, 0}, {100, 100, 50, 0, 0, 0}};
  for (int i = 0; i < 3; ++i) {
    OK(clstream_batch_multiply(nullptr, CLSTREAM_DOUBLE, 0, 10, 20, 50, {1, 0}, a.get(), a.get(), c.get(),
                               entries.data(), 100));
  }
  OK(clstream_batch_multiply_mixed(nullptr, CLSTREAM_DOUBLE, 0, {1, 0}, a.get(), a.get(), c.get(), tasks.data(), 2));
  CHECK(c.read()[0] == 3 * 100 * 50 + 150);
}

CHILD_CASE("a program that asks for the summary") {
  const libxstream_init_config_t config{-1, -1, 1, -1};
  OK(libxstream_init_config(&config));
  CHECK(OnDevice(Bytes(1)).read().size() == 1);
}

TEST_SUITE_BEGIN("jobs");

TEST_CASE("the best device and its namesakes are visible, in whatever order the driver lists them") {
  check_mentions(visible_among("fpga,cpu,gpu,other_gpu,gpu"), {"2 visible", "is Posed GPU"});
  check_mentions(visible_among("fpga,cpu"), {"1 visible", "is the CPU"});
  check_mentions(visible_among("cpu,gpu,other_gpu", {"CLSTREAM_DEVICE=rival"}), {"1 visible", "is Other GPU"});
  check_mentions(visible_among("cpu,gpu,other_gpu", {"CLSTREAM_DEVICE=2,0"}), {"2 visible", "is the CPU"});
}

TEST_CASE("a GPU that is passed over for the CPU is explained once, unless the user chose") {
  const std::string output = visible_among("gpu_without_fp64,cpu");
  check_mentions(output, {"is the CPU", "Single GPU", "no double precision"});
  CHECK(occurrences(output, "running on the CPU") == 1);
  CHECK(occurrences(visible_among("gpu,cpu", {"CLSTREAM_DEVICE=cpu"}), "running on the CPU") == 0);
}

TEST_CASE("a device without FP64 declines double stacks, and the summary says so") {
  check_mentions(run_passing_child("a device without FP64", posing_as("gpu_without_fp64", {"CLSTREAM_VERBOSE=1"})),
                 {"declined 1: libsmm_acc_process: Single GPU has no double precision"});
}

TEST_CASE("an atomic add that does nothing is caught, and reported once") {
  const Environment environment = posing_as("gpu", {"TEST_DRIVER_DROPS=1", "CLSTREAM_CACHE_DIR=off"});
  CHECK(occurrences(run_passing_child("atomics that do nothing", environment), "not using the atomics method cas") ==
        1);
}

TEST_IN_CHILD("a GPU that cannot be opened is put down to exclusive mode", posing_as("exclusive_gpu")) {
  void* pointer = nullptr;
  check_failure(clstream_memory_allocate(nullptr, 8, &pointer), CLSTREAM_NO_DEVICE,
                {"Busy GPU", "exclusive mode", "one rank per GPU"});
}

TEST_CASE("the default device follows the node-local rank") {
  for (const std::string variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID",
                                     "FLUX_TASK_LOCAL_ID", "JSM_NAMESPACE_LOCAL_RANK"}) {
    check_mentions(visible_among("gpu,gpu,gpu", {variable + "=5"}), {"default 2"});
  }
  check_mentions(visible_among("gpu,gpu", {"SLURM_LOCALID=0", "OMPI_COMM_WORLD_LOCAL_RANK=1"}), {"default 1"});
  check_mentions(visible_among("gpu,gpu", {"SLURM_LOCALID=0", "FLUX_TASK_LOCAL_ID=1"}), {"default 1"});
}

TEST_CASE("LIBXSTREAM's variables and their older twins keep their meaning, and ours win") {
  const std::string machine = "cpu,gpu,other_gpu";
  for (const std::string prefix : {"LIBXSTREAM_", "ACC_OPENCL_"}) {
    check_mentions(visible_among(machine, {prefix + "DEVTYPE=CPU"}), {"is the CPU"});
    check_mentions(visible_among(machine, {prefix + "VENDOR= Rival"}), {"is Other GPU"});
    check_mentions(visible_among(machine, {prefix + "DEVTYPE=gpu", prefix + "DEVICE=3"}),
                   {"1 visible", "is Other GPU"});
    check_mentions(visible_among(machine, {prefix + "DEVTYPE=cpu", "CLSTREAM_DEVICE=gpu"}), {"is Posed GPU"});
    check_mentions(run_passing_child("a job to sum up", {prefix + "VERBOSE=-1"}), {"summary"});
    CHECK(occurrences(run_passing_child("a job to sum up", {prefix + "VERBOSE=2", "CLSTREAM_VERBOSE=0"}), "summary") ==
          0);
  }
  check_mentions(visible_among(machine, {"ACC_OPENCL_DEVTYPE=cpu", "LIBXSTREAM_DEVTYPE=gpu"}), {"is Posed GPU"});
  check_mentions(run_child("listing the devices", {"ACC_OPENCL_DEVICE=first"}).output, {"ACC_OPENCL_DEVICE=\"first\""});
  check_mentions(run_passing_child("a program that asks for the summary"), {"clstream: summary"});
}

TEST_CASE("each variable that has no effect gets one line") {
  const std::string output = run_passing_child(
      "a job to sum up",
      {"LIBXSTREAM_USM=1", "ACC_OPENCL_CACHE=0", "CLSTREAM_VERBOS=1", "clstream_check=1", "CLSTREAM_CHECK=1"});
  CHECK(occurrences(output, "has no effect") == 4);
  check_mentions(output, {"LIBXSTREAM_USM", "ACC_OPENCL_CACHE", "CLSTREAM_VERBOS ", "clstream_check"});
}

TEST_CASE("the summary counts stacks, products, flops and bytes, under the rank's name") {
  std::string output =
      run_passing_child("a job to sum up", {"CLSTREAM_VERBOSE=1", "CLSTREAM_SPECIALIZE=never", "PMI_RANK=7"});
  output.erase(std::ranges::unique(output, [](char x, char y) { return x == ' ' && y == ' '; }).begin(), output.end());
  const std::string kernels = family_name() + " any-shape ";
  check_mentions(output, {std::string("clstream[7]: device 0: ") + device_info().name,
                          "10x20x50 double " + kernels + "3 300 0.006", "mixed double " + kernels + "1 2 0.003",
                          "total 4 302 0.009", "3.0 MB to the device, 1.0 MB from it", "peak device memory: 3.",
                          "declined stacks: none"});
}

TEST_SUITE_END();
