#!/usr/bin/env bash
# Netlib's level-3 testers, error exits included, pass on libclstream-blas, and kernels really run.
# Usage: netlib.sh LIBRARY SHARE
set -euo pipefail
library=$(realpath "$1")
testers=$(dirname /usr/lib/*/blas/xblat3d)
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

# run TESTER INPUT ROUTINE PASSES: the other routines are not ours, so they are switched off.
run() {
  sed -E "/gemm/I! s/^((cblas_)?[a-z0-9]+ +)T PUT/\1F PUT/I" "$testers/$2" >input
  # The testers of CBLAS need the reference library behind us; those of BLAS take the system's.
  [[ $3 != cblas_* ]] || local -x LD_LIBRARY_PATH=$testers:${LD_LIBRARY_PATH:-}
  CLSTREAM_VERBOSE=3 LD_PRELOAD=$library "$testers/$1" <input >report.out 2>log
  [[ $(cat ./*.out | grep -Eci "$3 +PASSED THE") == "$4" ]] || { cat ./*.out && exit 1; }
  if grep -E 'FAIL|FATAL|SUSPECT|on the CPU' ./*.out log; then exit 1; fi
  (($(grep -c 'launch multiply' log) > 1000))
  rm ./*.out
}

export CLSTREAM_GEMM_SPLIT=$2
for type in s d c z; do
  run "xblat3$type" "${type}blat3.in" "${type}gemm" 2
  run "x${type}cblat3" "${type}in3" "cblas_${type}gemm" 3
done
