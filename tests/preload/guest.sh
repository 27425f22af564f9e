#!/usr/bin/env bash
# A preloaded library takes the name of no library that the program may bring, and lets its unwinding through.
# Usage: guest.sh LIBRARY
set -euo pipefail
library=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if LD_PRELOAD=$library sh -c 'grep -o "/.*\.so.*" /proc/$$/maps' | grep -Ev 'vdso|ld-linux|ld64|lib(c|m|dl|pthread)\.so|libclstream'; then
  echo "the library must not bring the above"
  exit 1
fi

# Made-up libraries, which have a symbol that the real ones lack, and none that they have.
mkdir own
for name in stdc++.so.6 gcc_s.so.1 gomp.so.1 OpenCL.so.1; do
  echo "int only_in_${name%%[+.]*};" | cc -shared -fPIC -xc - -o "own/lib$name" -Wl,-soname,"lib$name"
done
cc -shared -fPIC -xc - -xnone own/* -o plug-in.so -Wl,-rpath,"$PWD/own" <<'C'
extern int only_in_stdc, only_in_gcc_s, only_in_gomp, only_in_OpenCL;
int* needed[] = {&only_in_stdc, &only_in_gcc_s, &only_in_gomp, &only_in_OpenCL};
C
cc -shared -fPIC -xc - -o libmade-up-blas.so <<'C'
void (*in_blas)(void);
void dgemm_(void) { in_blas(); }
C
cat >multiply.h <<'C'
extern void (*in_blas)(void);
void dgemm_(const char*, const char*, int*, int*, int*, double*, double*, int*, double*, int*, double*, double*, int*);
static void multiply(void (*as_blas)(void)) {
  static double a[128 * 128], c[128 * 128], one = 1;
  int n = 128;
  in_blas = as_blas;
  dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
}
C
blas=(-L. -lmade-up-blas "-Wl,-rpath,$PWD")

cc -xc - -o host "${blas[@]}" -ldl <<'C'
#include <dlfcn.h>
#include <stdio.h>
#include "multiply.h"
static void load(void) { puts(dlopen("./plug-in.so", RTLD_NOW) ? "loaded" : dlerror()); }
int main(void) { multiply(load); }
C
cc -xc - -o names -ldl <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
int main(void) { return dlsym(RTLD_DEFAULT, "c_dbcsr_acc_init") || !dlopen("libclstream.so.1", RTLD_LAZY | RTLD_NOLOAD); }
C
echo "libclstream is loaded, but its names for DBCSR displace none of a program's own"
LD_PRELOAD=$library ./names
echo "a plug-in brings newer libraries, after a GEMM has begun"
LD_PRELOAD=$library ./host | grep -x loaded
echo "the program has older ones, and a loader that is of no use"
LD_PRELOAD=$library LD_LIBRARY_PATH=$PWD/own CLSTREAM_GEMM_SPLIT=1 ./host >output 2>&1
grep -x loaded output
grep "the OpenCL loader has no" output

c++ -xc++ - -o unwinding "${blas[@]}" -pthread <<'C'
#include <pthread.h>
#include <stdexcept>
extern "C" {
#include "multiply.h"
}
int main() {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void*) -> void* { return multiply([] { pthread_exit(nullptr); }), nullptr; }, nullptr);
  pthread_join(thread, nullptr);
  try {
    multiply([] { throw std::range_error("from xerbla"); });
  } catch (const std::range_error&) {
    return 0;
  }
  return 1;
}
C
echo "a thread ends inside the BLAS, and an exception leaves it"
LD_PRELOAD=$library CLSTREAM_GEMM_SPLIT=0 ./unwinding
