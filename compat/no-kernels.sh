#!/bin/sh
# Hosts run this to turn their OpenCL kernels into a header, named last. Ours are in the library, so it stays empty.
for header; do :; done
: >"$header"
