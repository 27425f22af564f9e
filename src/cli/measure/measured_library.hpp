// A library under test: ours in this process, or another in a child.
#pragma once

#include <sys/types.h>

#include <cstdio>

#include "cli/measure/bench_case.hpp"

namespace clstream::cli {

// Each call may throw NotServed.
class MeasuredLibrary {
public:
  MeasuredLibrary() = default;
  MeasuredLibrary(const MeasuredLibrary&) = delete;
  MeasuredLibrary& operator=(const MeasuredLibrary&) = delete;
  virtual ~MeasuredLibrary() = default;

  virtual void prepare(const Description& description) = 0;
  virtual bool is_right() = 0;
  virtual double seconds(double budget) = 0;
};

class OurLibrary : public MeasuredLibrary {
public:
  OurLibrary();
  void prepare(const Description& description) override;
  bool is_right() override { return case_.is_right(); }
  double seconds(double budget) override;
  [[nodiscard]] const BenchCase& bench_case() const { return case_; }

private:
  Backend backend_;
  BenchCase case_;
};

// What a GEMM on host arrays is compared with.
class SystemBlas final : public OurLibrary {
public:
  void prepare(const Description& description) override {
    OurLibrary::prepare({"blas", description.order, description.sizes, description.type});
  }
};

// If the library crashes, that case is not served, and the next one starts it again.
class Peer final : public MeasuredLibrary {
public:
  explicit Peer(std::string library);
  ~Peer() override { stop(); }
  void prepare(const Description& description) override;
  bool is_right() override { return ask("check") == "1"; }
  double seconds(double budget) override { return std::stod(ask("time " + std::to_string(budget))); }

private:
  void start();
  void stop();
  std::string ask(const std::string& command);

  std::string library_;
  pid_t process_ = 0;
  std::FILE* channel_ = nullptr;
};

}  // namespace clstream::cli
