#include "gemm/next_blas.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "gemm/on_host.hpp"

namespace clstream::extras {
namespace {

std::string name_of(clstream_type type, BlasInterface interface) {
  const std::string name = "sdcz"[type - 1] + std::string("gemm");
  return interface == BlasInterface::cblas ? "cblas_" + name : name + '_';
}

Dl_info library_of(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

// In a library and those that it needs. One that has it stays loaded, since the address is remembered.
void* symbol_in(const char* library, int flags, const std::string& name) {
  void* const handle = library != nullptr ? dlopen(library, RTLD_LAZY | RTLD_LOCAL | flags) : nullptr;
  if (handle == nullptr) return nullptr;
  void* const symbol = dlsym(handle, name.c_str());
  if (symbol != nullptr && library_of(symbol).dli_fbase != library_of(reinterpret_cast<void*>(library_of)).dli_fbase)
    return symbol;
  dlclose(handle);
  return nullptr;
}

void* symbol_in_any_library(const std::string& name) {
  std::vector<std::string> libraries;
  const auto add = [](dl_phdr_info* library, size_t, void* all) {
    return static_cast<std::vector<std::string>*>(all)->emplace_back(library->dlpi_name), 0;
  };
  dl_iterate_phdr(add, &libraries);
  for (const std::string& library : libraries) {
    if (void* symbol = symbol_in(library.c_str(), RTLD_NOLOAD, name)) return symbol;
  }
  return nullptr;
}

// Behind the process's own libraries come those of a plug-in that calls. The last place is for a program whose BLAS the
// linker has dropped as unneeded, because we offer the same names.
NextGemm search(clstream_type type, BlasInterface interface, const void* caller) {
  const BlasInterface other = interface == BlasInterface::cblas ? BlasInterface::fortran : BlasInterface::cblas;
  for (const BlasInterface tried : {interface, other}) {
    const std::string name = name_of(type, tried);
    void* symbol = shared_gemm(type, tried);
    if (symbol == nullptr) symbol = symbol_in(library_of(caller).dli_fname, RTLD_NOLOAD, name);
    if (symbol == nullptr) symbol = symbol_in_any_library(name);
    if (symbol != nullptr) return {symbol, tried};
  }
  for (const BlasInterface tried : {interface, other}) {
    if (void* symbol = symbol_in("libblas.so.3", 0, name_of(type, tried))) return {symbol, tried};
  }
  std::fputs("clstream: there is no BLAS behind libclstream-blas: link one after it, or install libblas.so.3\n",
             stderr);
  std::abort();
}

template <class Scalar>
void call_cblas(void* function, const Gemm& g, Scalar alpha, Scalar beta) {
  constexpr int64_t column_major = 102;
  const auto op = [](char given) -> int64_t {
    return Gemm::is_plain(given) ? 111 : (Gemm::is_conjugate(given) ? 113 : 112);
  };
  reinterpret_cast<CblasGemm<Scalar>*>(function)(column_major, op(g.op_a), op(g.op_b), g.m, g.n, g.k, alpha, g.a, g.lda,
                                                 g.b, g.ldb, beta, g.c, g.ldc);
}

// A page of zeros, at `place` if that is given and vacant. Otherwise it is null.
auto page_at(std::byte* place) {
  constexpr size_t bytes = 4096;
  const auto unmap = [](std::byte* page) { munmap(page, bytes); };
  void* const page = mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::unique_ptr<std::byte, decltype(unmap)> mapped(page != MAP_FAILED ? static_cast<std::byte*>(page) : nullptr,
                                                     unmap);
  if (place != nullptr && page != place) mapped.reset();
  return mapped;
}

// A's two columns are a multiple of 2^32 elements and one more apart, or else just that one. Only the far one holds
// a 1.
template <class Real>
std::optional<bool> reads_far_column(const NextGemm& next, clstream_type type) {
  const auto far = page_at(nullptr);
  for (int64_t distance = int64_t{1} << 32; far && distance <= int64_t{1} << 42; distance *= 2) {
    const auto a = page_at(far.get() - distance * bytes_of(type));
    if (!a) continue;
    std::array<Real, 4> b{};
    std::array<Real, 2> c{};
    reinterpret_cast<Real*>(far.get())[components_of(type)] = b[components_of(type)] = 1;
    next.multiply({type, 'N', 'N', 1, 1, 2, 1, a.get(), distance + 1, b.data(), 2, 0, c.data(), 1});
    return c[0] == 1;
  }
  return std::nullopt;
}

}  // namespace

void* shared_gemm(clstream_type type, BlasInterface interface) {
  return dlsym(RTLD_NEXT, name_of(type, interface).c_str());
}

void NextGemm::multiply(const Gemm& gemm) const {
  if (interface == BlasInterface::fortran) return call_fortran_gemm(reinterpret_cast<FortranGemm*>(function), gemm);
  const std::array single{std::complex<float>(gemm.alpha), std::complex<float>(gemm.beta)};
  switch (gemm.type) {
    case CLSTREAM_FLOAT: return call_cblas(function, gemm, single[0].real(), single[1].real());
    case CLSTREAM_DOUBLE: return call_cblas(function, gemm, gemm.alpha.real(), gemm.beta.real());
    case CLSTREAM_COMPLEX_FLOAT: return call_cblas<const void*>(function, gemm, single.data(), &single[1]);
    default: return call_cblas<const void*>(function, gemm, &gemm.alpha, &gemm.beta);
  }
}

std::optional<bool> NextGemm::has_wide_integers(clstream_type type) const {
  thread_local std::array<std::pair<void*, std::optional<bool>>, 4> latest{};
  auto& [tried, answer] = latest.at(type - 1);
  if (std::exchange(tried, function) != function)
    answer = (is_double(type) ? reads_far_column<double> : reads_far_column<float>)(*this, type);
  return answer;
}

// The loader takes a microsecond to answer, so each thread remembers some answers by the place of the call.
NextGemm next_gemm(clstream_type type, BlasInterface interface, const void* caller) {
  struct Answer {
    const void* caller;
    int entry;
    NextGemm next;
  };
  thread_local std::array<Answer, 61> answers{};
  const int entry = 2 * type + static_cast<int>(interface);
  Answer& answer = answers[(reinterpret_cast<uintptr_t>(caller) + entry) % answers.size()];
  if (answer.caller != caller || answer.entry != entry) answer = {caller, entry, search(type, interface, caller)};
  return answer.next;
}

}  // namespace clstream::extras
