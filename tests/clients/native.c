/* A C program on the native API: one 2 x 2 product. */
#include <clstream/clstream.h>
#include <stdio.h>

int main(void) {
  double blocks[12] = {1, 2, 3, 4, 5, 6, 7, 8};
  const clstream_offsets entry = {0, 4, 8};
  const clstream_scalar one = {1, 0};
  void* device = NULL;
  if (clstream_memory_allocate(NULL, sizeof blocks, &device) ||
      clstream_memory_upload(NULL, device, blocks, sizeof blocks) ||
      clstream_batch_multiply(NULL, CLSTREAM_DOUBLE, 0, 2, 2, 2, one, device, device, device, &entry, 1) ||
      clstream_memory_download(NULL, blocks, device, sizeof blocks) || clstream_memory_free(device)) {
    fprintf(stderr, "%s\n", clstream_last_error());
    return 1;
  }
  return !(blocks[8] == 23 && blocks[9] == 34 && blocks[10] == 31 && blocks[11] == 46);
}
