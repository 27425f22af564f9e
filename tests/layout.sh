#!/usr/bin/env bash
# Includes and symbols run one way through the layers, and each suite of tests is run by some meson.build.
# Usage: layout.sh CHECKOUT BUILD
set -euo pipefail
export LC_ALL=C
build=$(realpath "$2")
cd "$1"
layers=(base runtime programs ops offload api preload cli)
status=0
complain() { echo "$*" && status=1; }

[[ $(cd src && echo */) == $(printf '%s/\n' "${layers[@]}" kernels | sort | xargs) ]] || complain "src has other folders"
if find src -name '*.cl' -not -path 'src/kernels/*' | grep .; then complain "the above belongs in src/kernels"; fi

# symbols LAYER TYPES: those of the layer's objects that nm gives one of these letters.
symbols() { find "$build/src/$1" -name '*.o' -not -path '*/compiler/*' -exec nm -P {} + | awk "\$2 ~ /[$2]/ { print \$1 }" | sort -u; }

below='kernels' needed=''
for layer in "${layers[@]}"; do
  below+="|$layer"
  if grep -rn --include='*.[ch]' --include='*.[ch]pp' '^ *# *include *"' "src/$layer" | grep -Ev "\"(($below)/.*|tables.h)\""; then
    complain "src/$layer must not include the above"
  fi
  [[ -d $build/src/$layer ]] || continue
  if comm -12 <(sort <<<"$needed") <(symbols "$layer" TDBR) | c++filt | grep .; then
    complain "src/$layer defines the above, which a layer below it uses"
  fi
  needed+=$(symbols "$layer" U)$'\n'
done
[[ $needed == *clBuildProgram* ]] || complain "the build has no objects to look at"

if grep -rnE 'std::(j?thread\b|async\()|pthread_create' src --exclude=thread.hpp --exclude-dir={cli,compiler}; then
  complain "the above must start its thread through base/thread.hpp"
fi
if grep -rnE "include *<($below)/" src || grep -rn 'include *<CL/' src/base; then complain "the above includes what it must not"; fi

by_hand=' child gpu_faults huge '
while read -r suite; do
  [[ $by_hand == *" $suite "* ]] || grep -rqE --include=meson.build "['=,]${suite}[',]" tests ||
    complain "no test runs the suite $suite"
done < <(grep -rhoP --include='*.[ch]pp' '(TEST_SUITE(_BEGIN)?|test_suite)\("\K[^"]+' tests | sort -u)
exit $status
