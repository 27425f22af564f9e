#!/usr/bin/env bash
# The shared library needs only OpenCL and the C and C++ runtimes, and exports exactly what its headers declare.
# Usage: linkage.sh LIBRARY HEADER...
set -euo pipefail
library=$1
shift

needed=$(readelf -d "$library" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
grep -q '^libOpenCL\.' <<<"$needed"
if grep -Ev '^(libOpenCL|libstdc\+\+|libgcc_s|libc|libm|libpthread|libdl|ld-linux[^.]*)\.so' <<<"$needed"; then
  echo "the library must not need the above"
  exit 1
fi

declared=$(sed -En 's/^[a-z][A-Za-z_ *]*[ *]([A-Za-z_0-9]+)\(.*/\1/p' "$@" | sort -u)
exported=$(nm -D --defined-only "$library" | awk '{print $3}' | sort -u)
diff <(echo "$declared") <(echo "$exported")
