/* A backend on host memory that is wrong for m = 2, crashes for m = 3, and declines everything else. */
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters, clang-diagnostic-unused-parameter, readability-non-const-parameter) */
int c_dbcsr_acc_get_ndevices(int* count) { return (*count = 1) - 1; }
int c_dbcsr_acc_set_active_device(int index) { return index; }
int c_dbcsr_acc_init(void) { return 0; }
int c_dbcsr_acc_stream_create(void** stream, const char* name, int priority) { return 0; }
int c_dbcsr_acc_stream_sync(void* stream) { return 0; }
int c_dbcsr_acc_dev_mem_allocate(void** memory, size_t bytes) { return (*memory = malloc(bytes)) == NULL; }
int c_dbcsr_acc_dev_mem_deallocate(void* memory) { return free(memory), 0; }
int c_dbcsr_acc_memcpy_h2d(const void* from, void* to, size_t bytes, void* stream) { return !memcpy(to, from, bytes); }
int c_dbcsr_acc_memcpy_d2h(const void* from, void* to, size_t bytes, void* stream) { return !memcpy(to, from, bytes); }
int libsmm_acc_transpose(const int* list, int first, int count, void* data, int type, int m, int n, int limit,
                         void* stream) {
  return 0;
}

int libsmm_acc_process(const int* host_stack, const int* stack, int count, int type, const void* a, const void* b,
                       void* c, int m, int n, int k, int limit, int one_shape, void* stream, void* c_stream) {
  if (m == 3) abort();
  return m == 2 ? 0 : -1;
}
/* NOLINTEND(misc-unused-parameters, clang-diagnostic-unused-parameter, readability-non-const-parameter) */
