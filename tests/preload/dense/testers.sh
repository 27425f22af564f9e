#!/usr/bin/env bash
# LAPACK's own testers, error exits included and with orders past 64, fail nothing under the part dense that they pass
# alone.
# Usage: testers.sh CLSTREAM d|z
set -euo pipefail
clstream=$(realpath "$1") type=$2
testers=$(dirname /usr/lib/*/lapack/xeigtstd)
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
# They count the calls of their own xerbla, which only the reference libraries make.
export LD_LIBRARY_PATH=$testers:$testers/../blas

# compare TESTER INPUT
compare() {
  "$testers/$1" <"$2" >alone
  "$clstream" run --offload=dense "$testers/$1" <"$2" >offloaded 2>log
  grep -E '^clstream: offloaded [0-9]{2,} of' log
  grep -Ec 'passed the (threshold|tests of the error exits)' alone
  diff <(grep -v 'Total time' alone) <(grep -v 'Total time' offloaded)
}

# Two orders, and one set of block sizes.
for given in sep.in "${type}sg.in"; do
  awk '/of values of N$/ { $0 = 2 } /Values of N \(/ { $0 = "64 67" } /of values of NB/ { $0 = 1 } { print }' "$testers/$given" >input
  compare "xeigtst$type" input
done
awk -v path="${type^^}PO" '/of values of [MN]$/ { $0 = 2 } /Values of [MN] \(/ { $0 = "64 131" } /of values of NB/ { $0 = 1 }
  !/^[DZ][A-Z0-9][A-Z0-9] / || $1 == path' "$testers/${type}test.in" >input
compare "xlintst$type" input
