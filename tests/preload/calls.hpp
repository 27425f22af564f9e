// For each part of `clstream run`, a few calls of the mock host, whose results are checked.
#pragma once

#include <functional>
#include <optional>
#include <string>

// A letter for each call: D if the device has served it, H if the host's code has got it, and X if its result is wrong.
std::string make_calls(const std::string& part);
// GRID's, with a level of so many points along each axis.
std::string make_grid_calls(int edge);
// One GEMM of that order.
char make_gemm_call(int order);

struct PwGrid {
  unsigned seed = 0;
  bool is_half_space = false, is_local = true;
};
// Forward and backward in turn, on a new grid or on the last one.
std::string make_pw_calls(const std::optional<PwGrid>& new_grid, int count);

// Its blocks have up to side, side + 1 and side + 2 rows, columns and depths.
struct MockMultiplication {
  int type = 3, threads = 1, layers = 1, ticks = 3;
  int stacks = 2, records = 10, side = 4, panel_elements = 1000;
  bool counts_each_tick = false;  // as a call of the mock host, and not only the first

  // H if the host's code has made any of its products.
  char run() const;  // NOLINT(modernize-use-nodiscard)
};

// is_right() makes a call, and checks its result.
char server_of(const std::function<bool()>& is_right);
