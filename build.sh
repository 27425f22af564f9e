#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, builds into build/, and then installs, runs the sample or tests.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

usage() {
  cat <<'TEXT'
Usage: ./build.sh install [PREFIX]       install into PREFIX, or else ~/.local, and check the device
       ./build.sh run [FLAGS]            square the matrix of a box of water; --help lists the flags
       ./build.sh test [NAMES]           run the tests named, or all but the long ones; --suite long runs those
       ./build.sh reference              write the reference for C, C++ and Fortran to build/reference
       ./build.sh package debian|conda   write a package to build/packages
WERROR=true in the environment makes warnings errors.
TEXT
}

core_packages=(g++ meson ninja-build pkg-config ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd libfmt-dev
  libxxhash-dev nlohmann-json3-dev libcli11-dev)
op_packages=(libopenblas-dev libvkfft-dev)
test_packages=(doctest-dev clang gfortran lammps-data libfftw3-dev)
targets=()

configure() {
  set -- "$@" -Dwerror="${WERROR:-false}"
  if [[ -f build/build.ninja ]]; then
    meson setup --reconfigure build "$@" >build/setup.log || { tail build/setup.log >&2 && return 1; }
  else
    meson setup build "$@"
  fi
}

build() { configure "$@" && meson compile -C build "${targets[@]}"; }

# Features keep their values in a build folder, so each command sets them all.
features() { sed -n "s/^option('\([a-z]*\)', type: 'feature'.*/-D\1=$1/p" meson_options.txt; }

name_conda_route() {
  cat >&2 <<'TEXT'

What the build needs could not be had here. conda-forge has all of it, and needs no root:
  ./build.sh package conda
  micromamba create -n clstream -c ./build/packages -c conda-forge clstream ocl-icd-system
docs/install.md says more.
TEXT
  exit 1
}

say_what_is_next() {
  echo
  echo "clstream is installed in $1. Next:"
  [[ $(command -v clstream) -ef $1/bin/clstream ]] || printf '  export PATH=%q:%s\n' "$1/bin" "\$PATH"
  echo "  mpiexec -n 4 clstream run --estimate cp2k.psmp job.inp    # what would a GPU gain?"
  echo "  mpiexec -n 4 clstream run cp2k.psmp job.inp"
}

install_into() {
  local prefix
  prefix=$(cd "$caller" && realpath -m -- "${1/#\~\//$HOME/}")
  if ! mkdir -p -- "$prefix" || [[ ! -w $prefix ]]; then
    echo "$prefix cannot be written. Name another folder, or none for $HOME/.local" >&2 && exit 1
  fi
  tools/install-packages "${core_packages[@]}" "${op_packages[@]}" || name_conda_route
  configure "${enabled[@]}" -Dvkfft=auto -D{samples,tests,fortran,clang}=disabled --prefix="$prefix" --libdir=lib ||
    name_conda_route
  meson install -C build --quiet
  "$prefix/bin/clstream" check ||
    { echo "clstream is installed in $prefix, but its check has failed: see docs/troubleshooting.md" >&2 && exit 1; }
  say_what_is_next "$prefix"
}

mapfile -t enabled < <(features enabled)
mapfile -t disabled < <(features disabled)

case "${1:-}" in
  install)
    (($# <= 2)) || { usage >&2 && exit 2; }
    [[ ${2:-} != -* ]] || { usage >&2 && exit 2; }
    install_into "${2:-$HOME/.local}"
    ;;
  run)
    tools/install-packages "${core_packages[@]}"
    targets=(water)
    build "${disabled[@]}" -Dsamples=enabled
    exec build/samples/water "${@:2}"
    ;;
  test)
    tools/install-packages "${core_packages[@]}" "${op_packages[@]}" "${test_packages[@]}"
    build "${enabled[@]}"
    shift
    (($# > 0)) || set -- --no-suite long
    exec meson test -C build --print-errorlogs "$@"
    ;;
  reference)
    tools/install-packages doxygen
    CLSTREAM_VERSION=$(tools/version) doxygen tools/Doxyfile
    echo "Open build/reference/index.html"
    ;;
  package) exec packaging/build-package "${@:2}" ;;
  -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
