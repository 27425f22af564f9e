// Squares the block-sparse matrix of a box of water, the product that linear-scaling DFT repeats.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <future>
#include <numeric>
#include <random>

#include "worker.hpp"

namespace {

struct Options {
  int edge = 7;
  double cutoff = 6;
  std::string blocking = "molecules";
  int threads = 2;
  int repeats = 3;
};

double square_in_parallel(std::vector<Worker>& workers) {
  std::vector<std::future<double>> shares;
  shares.reserve(workers.size());
  for (Worker& worker : workers) shares.push_back(std::async(std::launch::async, &Worker::square, &worker));
  double flops = 0;
  for (auto& share : shares) flops += share.get();
  return flops;
}

// Compares C x with A (A x) for a random x. That involves every element of C, and takes far less than squaring A.
double relative_error(const Matrix& a, const std::vector<Worker>& workers) {
  std::vector<double> x(std::reduce(a.sizes.begin(), a.sizes.end()));
  std::mt19937 random(x.size());
  for (double& value : x) value = std::uniform_real_distribution(0.5, 1.5)(random);
  std::vector<double> a_x(x.size());
  std::vector<double> expected(x.size());
  std::vector<double> actual(x.size());
  add_product(a.sizes, a.pattern, a.values, x, a_x);
  add_product(a.sizes, a.pattern, a.values, a_x, expected);
  for (const Worker& worker : workers) add_product(a.sizes, worker.pattern(), worker.download(), x, actual);
  double error = 0;
  double norm = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    error = std::hypot(error, actual[i] - expected[i]);
    norm = std::hypot(norm, expected[i]);
  }
  return error / norm;
}

void print_device() {
  const clstream_device_info& device = clstream::device_info();
  const char* family = nullptr;
  clstream::check(clstream_batch_family(nullptr, CLSTREAM_DOUBLE, &family));
  std::printf("device   %s (%s)\nkernels  %s\n", device.name, device.platform, family);
}

bool run(const Options& options) {
  print_device();
  const Matrix a = water_matrix(options.edge, options.cutoff, options.blocking == "atoms");
  const int rows = static_cast<int>(a.sizes.size());
  std::printf("matrix   %d molecules, %d block rows, %.1f MB\n", options.edge * options.edge * options.edge, rows,
              1e-6 * static_cast<double>(a.values.size() * sizeof(double)));
  const clstream::Buffer a_on_device(a.values);
  std::vector<Worker> workers;
  workers.reserve(options.threads);
  for (int t = 0; t < options.threads; ++t) {
    workers.emplace_back(a, a_on_device, rows * t / options.threads, rows * (t + 1) / options.threads);
  }

  square_in_parallel(workers);  // has the kernels compiled, some of them in the background
  clstream::check(clstream_compiler_sync());
  const auto start = std::chrono::steady_clock::now();
  double flops = 0;
  for (int repeat = 0; repeat < options.repeats; ++repeat) flops += square_in_parallel(workers);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  const double error = relative_error(a, workers);
  const bool right = error < 1e-12;
  std::printf("error    %.1e (%s)\nspeed    %.1f GFLOP/s with %d host threads\n", error, right ? "right" : "WRONG",
              1e-9 * flops / time.count(), options.threads);
  return right;
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  CLI::App app("Squares the block-sparse matrix of a periodic box of water, and checks the result on the host.");
  app.option_defaults()->always_capture_default();
  app.add_option("--box", options.edge, "Molecules along each edge of the box")->check(CLI::Range(1, 24));
  app.add_option("--cutoff", options.cutoff, "Reach of a block, in angstroms")->check(CLI::Range(0.0, 20.0));
  app.add_option("--blocking", options.blocking, "Blocks of molecules (23) or of atoms (13 and 5)")
      ->transform(CLI::IsMember({"molecules", "atoms"}, CLI::ignore_case));
  app.add_option("--threads", options.threads, "Host threads, each with a stream")->check(CLI::Range(1, 256));
  app.add_option("--repeats", options.repeats, "Timed multiplications")->check(CLI::Range(1, 10000));
  CLI11_PARSE(app, argc, argv);
  return run(options) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "water: %s\n", error.what());
  return 1;
}
