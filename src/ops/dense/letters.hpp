// LAPACK's arguments of one letter, in either case. Each throws for a letter that it does not know.
#pragma once

#include "base/error.hpp"

namespace clstream::core::dense {

// As a capital.
inline char letter_among(std::string_view known, char given, const char* role) {
  const char capital = given >= 'a' && given <= 'z' ? static_cast<char>(given - 'a' + 'A') : given;
  require(known.find(capital) != std::string_view::npos, "{} is {:?}, and none of the letters {}", role, given, known);
  return capital;
}

inline bool means_lower(char triangle) { return letter_among("LU", triangle, "the triangle") == 'L'; }
inline bool means_left(char side) { return letter_among("LR", side, "the side") == 'L'; }
inline bool means_unit(char diagonal) { return letter_among("NU", diagonal, "the diagonal") == 'U'; }
inline char op_meant_by(char op) { return letter_among("NTC", op, "the op"); }

}  // namespace clstream::core::dense
