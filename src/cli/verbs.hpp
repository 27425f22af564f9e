// The verbs of the clstream command. Each returns its exit code.
#pragma once

#include <string>
#include <vector>

#include "ops/element.hpp"

namespace clstream::cli {

struct BatchOptions {
  std::vector<std::string> shapes;
  std::string type = "double";
  int count = 30000;

  // These throw, and name what is malformed.
  [[nodiscard]] std::vector<Shape> parsed_shapes() const;
  [[nodiscard]] ElementType parsed_type() const;
  [[nodiscard]] clstream_type public_type() const;
};

struct BenchOptions : BatchOptions {
  std::vector<std::string> sizes;
  std::vector<std::string> orders;
  std::string against;
  double seconds = 0.3;
  bool json = false;
};
int bench(const BenchOptions& options);

struct TuneOptions : BatchOptions {
  std::string output;
  std::string order = "product";
  double budget = 60;
  bool b_untransposed = false;
};
int tune(const TuneOptions& options);

}  // namespace clstream::cli
