/* y = a x + y on the device, from C. */
#include <clstream/clstream.h>
#include <stdio.h>
#include <stdlib.h>

static const char* const source =
    "kernel void saxpy(float a, global const float* x, global float* y) {"
    "  y[get_global_id(0)] += a * x[get_global_id(0)];"
    "}";

static void check(clstream_status status) {
  if (status == CLSTREAM_OK) return;
  fprintf(stderr, "%s\n", clstream_last_error());
  exit(1);
}

int main(void) {
  enum { n = 1000 };
  float x[n];
  float y[n];
  for (int i = 0; i < n; ++i) x[i] = (float)i, y[i] = 1;

  clstream_program* program = NULL;
  clstream_kernel* saxpy = NULL;
  void* device_x = NULL;
  void* device_y = NULL;
  check(clstream_program_from_source(NULL, source, NULL, NULL, &program));
  check(clstream_program_kernel(program, "saxpy", &saxpy));
  check(clstream_memory_allocate(NULL, sizeof x, &device_x));
  check(clstream_memory_allocate(NULL, sizeof y, &device_y));
  check(clstream_memory_upload(NULL, device_x, x, sizeof x));
  check(clstream_memory_upload(NULL, device_y, y, sizeof y));
  const clstream_argument arguments[] = {clstream_argument_float(2), clstream_argument_array(device_x, CLSTREAM_FLOAT),
                                         clstream_argument_array(device_y, CLSTREAM_FLOAT)};
  check(clstream_kernel_launch(NULL, saxpy, (clstream_grid){.items = {n}}, arguments, 3));
  check(clstream_memory_download(NULL, y, device_y, sizeof y));
  check(clstream_memory_free(device_x));
  check(clstream_memory_free(device_y));

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += y[i] != 2 * x[i] + 1;
  puts(wrong == 0 ? "right" : "WRONG");
  return wrong != 0;
}
