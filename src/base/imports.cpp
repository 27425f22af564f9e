#include "base/imports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <span>

#include "base/text.hpp"

namespace clstream::core {
namespace {

template <class Visitor>
void for_each_library(Visitor visit) {
  dl_iterate_phdr([](dl_phdr_info* library, size_t, void* data) { return (*static_cast<Visitor*>(data))(*library), 0; },
                  &visit);
}

template <class T>
T* at_address(uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): ELF's addresses are numbers
}

Elf64_Phdr segment_of(const dl_phdr_info& library, Elf64_Word type) {
  for (const Elf64_Phdr& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type == type) return segment;
  }
  return {};
}

// The loader has made the whole pages of one segment read-only.
void overwrite(const dl_phdr_info& library, uintptr_t slot, void* value) {
  const Elf64_Phdr sealed = segment_of(library, PT_GNU_RELRO);
  const auto page_of = [](uintptr_t address) { return at_address<char>(address / getpagesize() * getpagesize()); };
  const uintptr_t start = library.dlpi_addr + sealed.p_vaddr;
  const bool is_sealed = page_of(slot) >= page_of(start) && page_of(slot) < page_of(start + sealed.p_memsz);
  if (mprotect(page_of(slot), 1, PROT_READ | PROT_WRITE) != 0) return;
  *at_address<void*>(slot) = value;
  if (is_sealed) mprotect(page_of(slot), 1, PROT_READ);
}

void divert_in(const dl_phdr_info& library, std::string_view name, void* instead) {
  const Elf64_Phdr dynamic = segment_of(library, PT_DYNAMIC);
  if (dynamic.p_type != PT_DYNAMIC) return;
  std::map<Elf64_Sxword, uintptr_t> tags;
  for (auto* tag = at_address<Elf64_Dyn>(library.dlpi_addr + dynamic.p_vaddr); tag->d_tag != DT_NULL; ++tag)
    tags[tag->d_tag] = tag->d_un.d_val;
  // Not every loader adds the library's place to these.
  const auto table = [&](int tag) { return tags[tag] + (tags[tag] < library.dlpi_addr ? library.dlpi_addr : 0); };
  const auto* const symbols = at_address<Elf64_Sym>(table(DT_SYMTAB));
  const auto* const names = at_address<char>(table(DT_STRTAB));
  const auto relocations = [&](int tag, int bytes) {
    return std::span(at_address<Elf64_Rela>(table(tag)), tags[bytes] / sizeof(Elf64_Rela));
  };
  for (const auto list :
       {relocations(DT_JMPREL, DT_PLTRELSZ), relocations(DT_RELA, DT_RELASZ).subspan(tags[DT_RELACOUNT])}) {
    for (const Elf64_Rela& relocation : list) {
      if (names + symbols[ELF64_R_SYM(relocation.r_info)].st_name == name)
        overwrite(library, library.dlpi_addr + relocation.r_offset, instead);
    }
  }
}

}  // namespace

Libraries loaded_libraries() {
  Libraries found;
  for_each_library([&](const dl_phdr_info& library) { found.insert(library.dlpi_name); });
  library_at(&found);  // which waits for a dlopen that another thread is in
  return found;
}

std::vector<std::string> paths_of_libraries(std::string_view part) {
  std::vector<std::string> paths;
  for_each_library([&](const dl_phdr_info& library) {
    if (contains(library.dlpi_name, part)) paths.emplace_back(library.dlpi_name);
  });
  return paths;
}

const char* library_at(const void* address) {
  Dl_info place{};
  return dladdr(address, &place) != 0 ? place.dli_fname : nullptr;
}

void divert_import(const Libraries& libraries, std::string_view name, void* instead) {
  if (libraries.empty()) return;
  for_each_library([&](const dl_phdr_info& library) {
    if (libraries.contains(library.dlpi_name)) divert_in(library, name, instead);
  });
}

}  // namespace clstream::core
