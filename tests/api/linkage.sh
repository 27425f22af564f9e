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

exported=$(nm -D --defined-only "$library" | awk '{print $3}' | grep -vx clstream_private_handler | sort -u)
declared=$(grep -hoP '^[a-z][A-Za-z_ *]*[ *]\K\w+(?=\()' "$@" | sort -u)
diff <(echo "$declared") <(echo "$exported")
