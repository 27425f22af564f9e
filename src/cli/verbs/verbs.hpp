// The verbs of the clstream command. Each returns its exit code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "batch/element.hpp"

namespace clstream::cli {

using namespace core;

struct BatchOptions {
  std::vector<std::string> shapes;
  std::string type = "double";
  int count = 30000;

  // These throw, and name what is malformed.
  [[nodiscard]] std::vector<Shape> parsed_shapes() const;
  [[nodiscard]] ElementType parsed_type() const;
  [[nodiscard]] clstream_type public_type() const;
};

struct InfoOptions {
  bool json = false;
};
int info(const InfoOptions& options);

struct CheckOptions {
  std::string report;
  double report_seconds = 60;
};
int check(const CheckOptions& options);

struct CacheOptions {
  bool clear = false;
};
int cache(const CacheOptions& options);

struct CompileOptions : BatchOptions {
  std::string file;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  std::string target, compiler;
  bool shapes_wanted = false;
};
int compile(const CompileOptions& options);

struct BenchOptions : BatchOptions {
  std::vector<std::string> sizes;
  std::vector<std::string> orders;
  std::vector<std::string> gemms, herks, ffts, pws;
  int vector_length = 0;
  std::optional<int> grid_waters;  // 0 for a number that suits the device
  bool skew = false;
  std::string against;
  bool against_blas = false;
  double seconds = 0.3;
  bool json = false;
};
int bench(const BenchOptions& options);

struct RunOptions {
  std::vector<std::string> parts;
  std::vector<std::string> command;
};
// Returns only if the command cannot be started.
int run(const RunOptions& options);

struct TuneOptions : BatchOptions {
  std::string output;
  std::string order = "product";
  double budget = 60;
  bool b_untransposed = false;
};
int tune(const TuneOptions& options);

}  // namespace clstream::cli
