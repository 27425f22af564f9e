// A product that stays on the CPU goes to the function that the caller would have reached without the drop-in.
#include <dlfcn.h>

#include "child.hpp"
#include "support.hpp"

namespace {

std::string outcome_of(const std::string& blas, const std::string& share) {
  return run_passing_child("loading a plug-in", {"LD_PRELOAD=" + built_file("../src/libclstream-blas.so.1"),
                                                 "CLSTREAM_GEMM_SPLIT=" + share, "BLAS=" + blas});
}

}  // namespace

// Another one first, whose BLAS must not be mistaken for the second's.
CHILD_CASE("loading a plug-in") {
  for (const std::string blas : {"decoy", static_cast<const char*>(std::getenv("BLAS"))}) {
    void* const plug_in = dlopen(built_file("preload/libplug-in-" + blas + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plug_in != nullptr);
    std::printf("%s: ", blas.c_str());
    reinterpret_cast<void (*)()>(dlsym(plug_in, "work"))();
  }
}

TEST_CASE("a plug-in keeps its own BLAS, with one interface or with layers, and can share with the device") {
  for (const std::string blas : {"fortran", "cblas", "layered"}) {
    check_mentions(outcome_of(blas, "auto"), {blas + ": [right, untouched]\n"});
    check_mentions(outcome_of(blas, "0.5"), {blas + ": [right, shared]\n"});
  }
}

TEST_CASE("with 64-bit integers, a number that needs them stays with the BLAS") {
  for (const std::string blas : {"wide-fortran", "wide-cblas"}) {
    check_mentions(outcome_of(blas, "auto"), {blas + ": [right, untouched][right, untouched]"});
    check_mentions(outcome_of(blas, "0.5"), {blas + ": [right, shared][right, untouched]"});
  }
}
