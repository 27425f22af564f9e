#include "sweep.hpp"

#include <clstream/clstream.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "child.hpp"

namespace {

struct Report {
  Verdict verdict;
  long occasions;
  layer::References with_pools, without_pools;
  bool pools_emptied;
};

Report run_forked(layer::Fault fault, long nth, const std::function<Verdict()>& job) {
  static auto* const shared =
      static_cast<Report*>(mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const auto run_job = [&] {
    for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
    test_driver.arm(fault, nth);
    const Verdict verdict = job();
    *shared = {verdict, test_driver.occasions(), test_driver.references(), {}, false};
    // A repeated call may rightly leave more in a pool. An impossible allocation empties those, unless the device is
    // lost.
    test_driver.arm(fault, 0);
    void* memory = nullptr;
    shared->pools_emptied = clstream_memory_allocate(nullptr, size_t{1} << 60, &memory) == CLSTREAM_OUT_OF_MEMORY;
    shared->without_pools = test_driver.references();
    _exit(0);
  };
  REQUIRE_MESSAGE(status_of_fork(run_job, 120) == 0, "a crash, or with signal 14 a hang, at occasion ", nth);
  return *shared;
}

}  // namespace

SweepTally sweep(layer::Fault fault, const std::function<Verdict()>& job) {
  REQUIRE(&test_driver != nullptr);
  dlopen("libpocl.so.2", RTLD_NOW);  // loading LLVM once here saves most of each run's time
  run_forked(fault, 0, job);         // fills the caches
  const Report clean = run_forked(fault, 0, job);
  REQUIRE(clean.verdict == Verdict::right);
  SweepTally tally;
  for (long nth = 1; nth <= clean.occasions; ++nth) {
    INFO("fault ", static_cast<int>(fault), " at occasion ", nth);
    const Report report = run_forked(fault, nth, job);
    CHECK(report.verdict <= Verdict::clear_error);
    const auto held = report.pools_emptied ? &Report::without_pools : &Report::with_pools;
    for (int kind = 0; kind < layer::kind_count; ++kind)
      CHECK_MESSAGE((report.*held)[kind] <= (clean.*held)[kind], "kind ", kind);
    ++(report.verdict == Verdict::right ? tally.right : tally.clear_errors);
  }
  MESSAGE(tally.right, " runs gave the right result, and ", tally.clear_errors, " a clear error");
  return tally;
}
