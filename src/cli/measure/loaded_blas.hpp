// The command links no BLAS, so that it starts without one. It borrows that of libclstream-gemm when it needs one.
#pragma once

namespace clstream::cli {

// Throws if it cannot be loaded.
void load_blas();

}  // namespace clstream::cli
