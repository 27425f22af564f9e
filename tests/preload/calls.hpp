// For each part of `clstream run`, a few calls of the mock host, whose results are checked.
#pragma once

#include <string>

// A letter for each call: D if the device has served it, H if the host's code has got it, and X if its result is wrong.
std::string make_calls(const std::string& part);
// GRID's, with a level of so many points along each axis.
std::string make_grid_calls(int edge);
// One GEMM of that order.
char make_gemm_call(int order);
