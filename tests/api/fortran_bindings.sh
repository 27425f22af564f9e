#!/usr/bin/env bash
# Every function of the C API has a Fortran binding, and without `stat` a failure stops the program with its message.
# Usage: fortran_bindings.sh HEADER MODULE [TEST_PROGRAM]
set -euo pipefail
unbound=$(comm -23 <(sed -En 's/^[a-z][a-z_ *]*[ *](clstream_[a-z_0-9]+)\(.*/\1/p' "$1" | sort) \
  <(sed -En 's/.*name="(clstream_[a-z_0-9]+)"\).*/\1/p' "$2" | sort))
[[ -z $unbound ]] || { echo "Without a binding: $unbound" && exit 1; }

(($# > 2)) || exit 0
if output=$("$3" fail 2>&1); then exit 1; fi
grep -q "there is no device -1" <<<"$output"
