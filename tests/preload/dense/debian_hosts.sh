#!/usr/bin/env bash
# Debian's CP2K, whose only seams are these libraries, and its pw.x keep their energies under the part dense.
# Usage: debian_hosts.sh CLSTREAM CP2K_INPUT ESPRESSO_INPUT
set -euo pipefail
clstream=$(realpath "$1") metal=$(realpath "$2") diamond=$(realpath "$3")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
export ESPRESSO_PSEUDO=/usr/share/espresso/pseudo ESPRESSO_TMPDIR=$folder OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

# energy RANKS COMMAND...: in Hartree.
energy() {
  rm -f ./*.xml
  mpiexec --allow-run-as-root --oversubscribe -n "$@" >log 2>&1 </dev/null || { tail -30 log >&2 && return 1; }
  if [[ -f pwscf.xml ]]; then grep -oP '(?<=<etot>)[^<]*' pwscf.xml; else awk '/ENERGY\| Total/ { print $NF }' log; fi
}

# agrees RANKS COMMAND...
agrees() {
  local alone offloaded
  alone=$(energy "$@")
  offloaded=$(energy "$1" "$clstream" run --offload=dense --verify=3 "${@:2}")
  echo "$alone alone, and $offloaded offloaded"
  grep -E '^clstream: offloaded ([0-9]+) of \1 dense calls' log
  awk -v a="$alone" -v b="$offloaded" 'BEGIN { exit !(a < 0 && (a - b) ^ 2 <= 1e-20) }'
}

sed '1i @SET OLD 1' "$metal" >metal.inp
agrees 2 cp2k.psmp metal.inp

sed "s/ntyp = 1/&, nbnd = 40/; s/1e-11/1e-13/; s/'none'/'low'/; s/^2 2 2/1 1 1/" "$diamond" >bands.in
agrees 1 pw.x -in bands.in
agrees 4 pw.x -nd 4 -in bands.in
