#!/usr/bin/env bash
# Includes run one way through the layers, and each suite of tests is run by some meson.build.
# Usage: layout.sh CHECKOUT
set -euo pipefail
cd "$1"
status=0
complain() { echo "$*" && status=1; }

# may_include FOLDER PATTERN: a path in quotes must match, and so leads into the folder itself or below it.
may_include() {
  [[ -d src/$1 ]] || complain "there is no src/$1"
  if grep -rn --include='*.[ch]pp' '^ *# *include *"' "src/$1" | grep -Ev "include *\"($2)\""; then
    complain "src/$1 must not include the above"
  fi
}

below='kernels'
for layer in base runtime programs batch vectors api; do
  below+="|$layer"
  may_include $layer "($below)(/[a-z_]+)+\.h(pp)?"
done
may_include extras '(\.\./|(gemm|fft|grid|pw|preload)/(kernels/)?)?[a-z_0-9]+\.h(pp)?|base/(cores|thread)\.hpp'
if grep -rnE 'std::(j?thread\b|async\()|pthread_create' src --exclude=thread.hpp --exclude=cores.hpp --exclude-dir={cli,compiler}; then
  complain "the above must start its thread through base/thread.hpp"
fi
if grep -rnE "include *<($below|cli|extras)/" src || grep -rn 'include *<CL/' src/base; then complain "nor the above"; fi

by_hand=' child gpu_faults huge '
while read -r suite; do
  [[ $by_hand == *" $suite "* ]] || grep -rqE --include=meson.build "['=,]${suite}[',]" tests ||
    complain "no test runs the suite $suite"
done < <(grep -rhoP --include='*.[ch]pp' '(TEST_SUITE(_BEGIN)?|test_suite)\("\K[^"]+' tests | sort -u)
exit $status
