#!/usr/bin/env bash
# Prints a C++ header that holds the given program, so that no installation or static link can lose it.
set -euo pipefail
printf '#pragma once\n#include <array>\ninline constexpr std::array<unsigned char, %d> compiler_image{\n' "$(wc -c <"$1")"
od -An -v -tu1 "$1" | sed -E 's/ +([0-9]+)/\1,/g'
printf '};\n'
