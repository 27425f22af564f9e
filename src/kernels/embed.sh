#!/usr/bin/env bash
# Prints a C++ header that holds the given files: gemm.cl is kernel_files::gemm_cl, and an entry of by_name.
set -euo pipefail
printf '#pragma once\n#include <array>\n#include <string_view>\nnamespace kernel_files {\n'
entries=''
for file; do
  name=${file##*/}
  printf 'constexpr const char* %s = R"embedded(%s\n)embedded";\n' "${name/./_}" "$(<"$file")"
  entries+="std::array<std::string_view, 2>{\"$name\", ${name/./_}},"
done
printf 'constexpr std::array<std::array<std::string_view, 2>, %d> by_name{%s};\n}\n' $# "$entries"
