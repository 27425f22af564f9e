#!/usr/bin/env bash
# Prints a C++ header that holds the given files under their paths from this folder.
set -euo pipefail
printf '#pragma once\n#include <array>\n#include <string_view>\nstruct KernelFile { std::string_view name, text; };\n'
printf 'inline constexpr std::array<KernelFile, %d> kernel_files{{\n' $#
for file; do printf '{"%s", R"embedded(%s\n)embedded"},\n' "${file##*src/kernels/}" "$(<"$file")"; done
printf '}};\n'
