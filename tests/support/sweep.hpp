// Runs a job once for each occasion that it gives a fault, under the test driver.
#pragma once

#include <functional>

#include "../driver/control.hpp"

enum class Verdict { right, clear_error, wrong_result, unclear_error };

struct SweepTally {
  int right = 0, clear_errors = 0;
};

// Each run is a forked process, so the caller must not have started OpenCL. A run fails the test if it crashes, hangs,
// has a bad verdict, or ends with more driver objects than a run without a fault.
SweepTally sweep(layer::Fault fault, const std::function<Verdict()>& job);
