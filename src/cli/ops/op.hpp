// What an op tells the verbs bench, check and info. Each op is one file in this folder, which defines NAME_op.
#pragma once

#include <span>

#include "cli/measure/bench_case.hpp"
#include "cli/ops/request.hpp"

namespace clstream::cli {

using Descriptions = std::vector<Description>;

enum class Takes { nothing, word, words, number, number_or_nothing };

// As data, since each file that includes the parser is slow to compile.
struct Flag {
  const char* name;
  Takes takes;
  const char* help;
  int most = 0;                           // of a number
  std::vector<std::string> choices = {};  // of a word, unless any will do
};

// A run of bench for check --report.
struct Benchmark {
  const char *flags_on_gpu, *flags_on_cpu;
  int rows;  // that it times, and so its share of the seconds
  bool for_each_family = false;
  bool needs_double = false;
};

struct Op {
  const char* name;
  std::vector<Flag> flags;  // of bench
  Descriptions (*cases_for)(const Request&);
  Descriptions (*checks)();  // the most telling first, in case a slow compiler uses up the time
  Benchmark benchmark;
  BenchCase (*make)(const Backend&, const Description&);
  bool has_peers = false;  // its cases need only DBCSR's entry points, so --against can run them
};

// Those that are built.
std::span<const Op* const> ops();
std::vector<std::string> op_names();

}  // namespace clstream::cli
