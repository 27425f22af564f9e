// The monomials x^i y^j z^k of one degree, in the order of their terms.
#pragma once

namespace clstream::core::grid {

template <class Visit>
void for_each_power_of(int degree, const Visit& visit) {
  for (int i = degree; i >= 0; --i) {
    for (int j = degree - i; j >= 0; --j) visit(i, j, degree - i - j);
  }
}

}  // namespace clstream::core::grid
