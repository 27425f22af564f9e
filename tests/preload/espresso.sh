#!/usr/bin/env bash
# An unmodified pw.x gives the same total energy with every GEMM on the device as without libclstream-blas.
# Usage: espresso.sh LIBRARY INPUT
set -euo pipefail
library=$(realpath "$1") input=$(realpath "$2")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
export ESPRESSO_PSEUDO=/usr/share/espresso/pseudo ESPRESSO_TMPDIR=$folder OMP_NUM_THREADS=1

energy() { env "$@" pw.x -in "$input" 2>log | awk '/^! +total energy/ {print $5}'; }
plain=$(energy)
ours=$(energy LD_PRELOAD="$library" CLSTREAM_GEMM_SPLIT=1 CLSTREAM_VERBOSE=1)
echo "total energy: $plain Ry without, and $ours Ry with"
grep -q 'ZGEMM .* 100% device' log
if grep CPU log | grep GEMM; then exit 1; fi
awk -v a="$plain" -v b="$ours" 'BEGIN {exit !(a < 0 && (a - b) ^ 2 <= 1.0001e-16)}'
