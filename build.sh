#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, builds into build/, and then runs the sample or the tests.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'TEXT'
Usage: ./build.sh run [FLAGS]    square the matrix of a box of water; --help lists the flags
       ./build.sh test [NAMES]   run the tests named, or all but the long ones; --suite long runs those
WERROR=true in the environment makes warnings errors.
TEXT
}

core_packages=(g++ meson ninja-build pkg-config ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libfmt-dev
  libxxhash-dev nlohmann-json3-dev libcli11-dev)
test_packages=(doctest-dev clang gfortran lammps-data libopenblas-dev libvkfft-dev libfftw3-dev)
targets=()

build() {
  set -- "$@" -Dwerror="${WERROR:-false}"
  if [[ -f build/build.ninja ]]; then
    meson setup --reconfigure build "$@" >/dev/null
  else
    meson setup build "$@"
  fi
  meson compile -C build "${targets[@]}"
}

case "${1:-}" in
  run)
    tools/install-packages "${core_packages[@]}"
    targets=(water)
    build -Dauto_features=disabled -Dsamples=enabled
    exec build/samples/water "${@:2}"
    ;;
  test)
    tools/install-packages "${core_packages[@]}" "${test_packages[@]}"
    build -Dauto_features=enabled
    shift
    (($# > 0)) || set -- --no-suite long
    exec meson test -C build --print-errorlogs "$@"
    ;;
  -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
