// The verbs of the clstream command. Each returns its exit code.
#pragma once

#include "cli/ops/op.hpp"

namespace clstream::cli {

using namespace core;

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

struct BenchOptions : Request {
  std::string against;
  double seconds = 0.3;
  bool json = false;
};
int bench(const BenchOptions& options);

struct RunOptions {
  std::vector<std::string> parts;
  bool is_estimate = false, requires_device = false;
  int verify_every = 0;
  std::optional<std::string> report;
  std::vector<std::string> command;
};
// Returns only if the command cannot be started.
int run(const RunOptions& options);
// Of those that are built, with commas.
std::string part_names();

struct TuneOptions : BatchOptions {
  std::string output;
  std::string order = "product";
  double budget = 60;
  bool b_untransposed = false;
};
int tune(const TuneOptions& options);

}  // namespace clstream::cli
