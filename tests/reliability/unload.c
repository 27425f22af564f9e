/* Loads the library, leaves work pending, and unloads it; twice. Usage: unload LIBRARY */
#include <clstream/clstream.h>
#include <dlfcn.h>

int main(int argc, char** argv) {
  for (int round = 0; round < 2; ++round) {
    const size_t bytes = 64 << 20;
    void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : 0;
    clstream_status (*allocate)(clstream_device*, size_t, void**) = 0;
    clstream_status (*fill)(clstream_stream*, void*, int, size_t) = 0;
    void* memory = 0;
    if (library == 0) return 1;
    *(void**)&allocate = dlsym(library, "clstream_memory_allocate");
    *(void**)&fill = dlsym(library, "clstream_memory_fill");
    if (allocate(0, bytes, &memory) != CLSTREAM_OK || fill(0, memory, 1, bytes) != CLSTREAM_OK) return 1;
    if (dlclose(library) != 0) return 1;
  }
  return 0;
}
