#include "cli/measure/loaded_blas.hpp"

#include <dlfcn.h>

#include <array>
#include <stdexcept>

#include "cli/own_library.hpp"
#include "gemm/on_host.hpp"

namespace clstream::cli {
namespace {

void* library_with_blas() {
  static void* const library = [] {
    void* const loaded = dlopen(own_library("gemm", "libclstream-gemm.so.1").c_str(), RTLD_NOW);
    if (loaded == nullptr) throw std::runtime_error(std::string("cannot load a BLAS: ") + dlerror());
    return loaded;
  }();
  return library;
}

}  // namespace

void load_blas() { library_with_blas(); }

}  // namespace clstream::cli

void clstream::extras::multiply_with_blas(const Gemm& gemm) {
  const auto find = [](const char* name) {
    return reinterpret_cast<FortranGemm*>(dlsym(cli::library_with_blas(), name));
  };
  static const std::array functions{find("sgemm_"), find("dgemm_"), find("cgemm_"), find("zgemm_")};
  call_fortran_gemm(functions.at(gemm.type - 1), gemm);
}
