#!/usr/bin/env bash
# The shared library needs only the C library, and exports exactly what its headers declare.
# Usage: linkage.sh LIBRARY HEADER...
set -euo pipefail
library=$1
shift

needed=$(readelf -d "$library" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
if grep -Ev '^(libc|libm|libpthread|libdl|ld-linux[^.]*)\.so' <<<"$needed"; then
  echo "the library must not need the above (for libOpenCL, see src/runtime/loader_on_demand.cpp)"
  exit 1
fi

declared=$(sed -En 's/^[a-z][A-Za-z_ *]*[ *]([A-Za-z_0-9]+)\(.*/\1/p' "$@" | sort -u)
exported=$(nm -D --defined-only "$library" | awk '{print $3}' | sort -u)
diff <(echo "$declared") <(echo "$exported")
