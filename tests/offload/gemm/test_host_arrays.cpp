// GEMMs on host arrays, by libclstream-gemm and by the drop-in BLAS.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "../../ops/gemm/cases.hpp"
#include "child.hpp"
#include "repeats.hpp"
#include "sweep.hpp"

namespace {

std::string preloaded_blas() { return "LD_PRELOAD=" + built_file("../src/libclstream-blas.so.1"); }

}  // namespace

CHILD_CASE("on the host") {
  for_telling_cases([](const Case& one) { one.check_on_host(); });
}

CHILD_CASE("through dgemm_ and then in a forked process") {
  for_telling_cases([](const Case& one) {
    if (one.type == CLSTREAM_DOUBLE) one.check_result(one.by_dgemm());
  });
  const Case exact{CLSTREAM_DOUBLE, 'N', 'N', 20, 20, 1, 1, 0};
  const Bytes before = exact.by_dgemm();
  const pid_t child = fork();
  if (child == 0) _exit(exact.by_dgemm() == before ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

CHILD_CASE("from many threads") {
  std::vector<std::jthread> threads(6);
  for (int t = 0; t < std::ssize(threads); ++t) {
    threads[t] = std::jthread([t] {
      const TestStream stream;
      for (int i = 0; i < 10; ++i) {
        const Case one{CLSTREAM_DOUBLE, 'N', 'T', 40 + t, 30 + i, 50};
        one.check_on_host();
        one.check_result(one.by_dgemm());
        one.check_on_device(t % 2 == 0 ? nullptr : static_cast<clstream_stream*>(stream));
      }
    });
  }
}

CHILD_CASE("a conjugated product") { Case{CLSTREAM_COMPLEX_DOUBLE, 'C', 'N', 6, 7, 4}.check_on_host(); }

CHILD_CASE("larger than the device's memory") {
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  OK(clstream_device_memory(nullptr, &free_bytes, &total_bytes));
  REQUIRE(total_bytes < 600 * 700 * sizeof(Number));
  Case{CLSTREAM_COMPLEX_DOUBLE, 'C', 'N', 600, 700, 40}.check_on_host();
}

CHILD_CASE("repeating products") {
  // Its depth is split among the cores. Thirds, since sums of the random numbers themselves could be exact.
  Case deep{CLSTREAM_DOUBLE, 'T', 'N', 9, 7, 20011};
  for (Number& value : deep.a.values) value /= 3;
  CHECK(count_distinct_results([&] { return deep.on_device(); }) == 1);
  deep.check_on_device();
  Case ample{CLSTREAM_DOUBLE, 'N', 'T', 1000, 1000, 1001};
  for (Number& value : ample.a.values) value /= 3;
  CHECK(count_distinct_results([&] { return ample.on_host(); }) == 1);
  Case{CLSTREAM_DOUBLE, 'N', 'N', 400, 400, 300}.check_on_host();
}

CHILD_CASE("failing each call and command") {
  // Four columns of C make a parcel, so that a failure can come when some are done and others are not.
  constexpr int m = 65000;
  constexpr int n = 9;
  const auto job = [] {
    const std::vector<double> ones(m, 1);
    std::vector<double> c(size_t{m} * n, 2);
    const int status = clstream_gemm_host(CLSTREAM_DOUBLE, 'N', 'N', m, n, 1, {5, 0}, ones.data(), m, ones.data(), 1,
                                          {3, 0}, c.data(), m);
    return status == 0 && std::ranges::count(c, 11) == std::ssize(c) ? Verdict::right : Verdict::wrong_result;
  };
  for (const layer::Fault fault : {layer::Fault::call, layer::Fault::command}) CHECK(sweep(fault, job).right > 10);
}

TEST_CASE("wherever the device fails, the CPU computes what is missing, once" * doctest::test_suite("sweep")) {
  const std::string output =
      run_passing_child("failing each call and command", posing_as("cpu", {"CLSTREAM_GEMM_SPLIT=1"}));
  CHECK(occurrences(output, "GEMMs run on the CPU from here on") > 20);
}

TEST_CASE("on request products repeat, and their size alone decides where they run" * doctest::test_suite("sweep")) {
  const std::string output =
      run_passing_child("repeating products", posing_as("gpu", {"CLSTREAM_REPRODUCIBLE=1", "CLSTREAM_VERBOSE=1"}));
  check_mentions(output, {"1000x1000x1001", "100% device", "400x400x300             CPU"});
}

TEST_CASE("the pipeline waits for all that it needs") {
  run_passing_child("on the host", posing_as("gpu", {"CLSTREAM_GEMM_SPLIT=1", "TEST_DRIVER_HOLDS=1"}));
}

TEST_CASE("a second process does not test the kernels again") {
  const TemporaryFolder cache;
  const Environment logged{"CLSTREAM_VERBOSE=3", "CLSTREAM_GEMM_SPLIT=1",
                           "CLSTREAM_CACHE_DIR=" + cache.path().string()};
  CHECK(occurrences(run_passing_child("a conjugated product", logged), "self-test") > 0);
  CHECK(occurrences(run_passing_child("a conjugated product", logged), "self-test") == 0);
}

TEST_CASE("miscompiled kernels are caught, and then the CPU computes") {
  Environment environment = misreading("conjugate ? -element[1]", "conjugate ? element[1]");
  environment.emplace_back("CLSTREAM_GEMM_SPLIT=1");
  check_mentions(run_passing_child("a conjugated product", environment), {"self-test gave a wrong result"});
}

TEST_CASE("host arrays are right at every share, which the summary shows") {
  for (const auto& [share, shown] : {std::pair{"1", "100% device"}, {" 0,5 ", "50% device"}, {"25%", "25% device"}}) {
    const std::string output =
        run_passing_child("on the host", {std::string("CLSTREAM_GEMM_SPLIT=") + share, "CLSTREAM_VERBOSE=1"});
    check_mentions(output, {"ZGEMM NN 257x259x17", shown});
    CHECK(occurrences(output, "on the CPU") == 0);
  }
  CHECK(occurrences(run_passing_child("on the host", {"CLSTREAM_VERBOSE=1"}), "device 0:") == 0);
}

TEST_CASE("matrices larger than the device's memory go through in blocks") {
  const Environment small = posing_as("small_gpu", {"CLSTREAM_GEMM_SPLIT=1"});
  CHECK(occurrences(run_passing_child("larger than the device's memory", small), "on the CPU") == 0);
}

TEST_CASE("threads may share the libraries") {
  run_passing_child("from many threads", {"CLSTREAM_GEMM_SPLIT=0.5", preloaded_blas()});
}

TEST_CASE("preloaded, the BLAS library keeps the rules and shows in the timeline") {
  const TemporaryFolder folder;
  const std::string timeline = folder.path() / "trace.json";
  const std::string name = "through dgemm_ and then in a forked process";
  check_mentions(run_passing_child(name, {preloaded_blas(), "CLSTREAM_GEMM_SPLIT=0.5", "CLSTREAM_TRACE=" + timeline}),
                 {"forked process"});
  check_mentions(read_file(timeline), {"DGEMM NN 257x259x17", "50% device", "\"multiply\""});
  const std::string output = run_passing_child(name, {preloaded_blas(), "CLSTREAM_GEMM_SPLIT=half"});
  check_mentions(output, {"GEMMs run on the CPU", "CLSTREAM_GEMM_SPLIT=\"half\""});
  CHECK(occurrences(output, "clstream: ") == 1);
}

TEST_CASE("with no device the CPU computes, and one line says so") {
  const Environment no_driver{"CLSTREAM_GEMM_SPLIT=1", "OCL_ICD_VENDORS=/nonexistent", "OCL_ICD_FILENAMES="};
  const std::string output = run_passing_child("on the host", no_driver);
  check_mentions(output, {"GEMMs run on the CPU", "no OpenCL device"});
  CHECK(occurrences(output, "clstream: ") == 1);
}
