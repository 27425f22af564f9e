// Work that has to be compiled, and children that find no cache.
#pragma once

#include <clstream/clstream.hpp>

#include "child.hpp"

inline std::string source_that_sets(int value) {
  return "kernel void set(global int* x) { *x = " + std::to_string(value) + " + (int)sin(0.0f * *x); }";
}

inline int set_by_new_kernel(int value) {
  const clstream::Buffer x(std::vector{0});
  clstream::Program::from_source(source_that_sets(value)).kernel("set")(1, x);
  return x.to_vector()[0];
}

// An environment without our cache and the driver's, which is valid while this lives.
class Cold {
public:
  [[nodiscard]] Environment environment(const Environment& more = {}) const {
    return joined({"CLSTREAM_CACHE_DIR=off", "POCL_CACHE_DIR=" + cache_.path().string(), "CUDA_CACHE_DISABLE=1"}, more);
  }

private:
  TemporaryFolder cache_;
};

inline void check_passes_cold(const std::string& test_case, const Environment& environment = {}) {
  run_passing_child(test_case, Cold().environment(environment));
}
