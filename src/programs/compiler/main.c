// The process in which a driver compiles for its host. It is C, so that it loads no C++ runtime before the driver's.
//
// Arguments: the library that has the OpenCL calls, and the device's platform, place in that platform's list, and name.
// Standard input is a socket. A text on it is a 64-bit length and that many bytes.
// A request is four texts: the working folder, the folder of the includes or "", the options and the source.
// An answer is OpenCL's status as a cl_int, and a text: the binary, or else the log.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "programs/compiler/protocol.h"

// Not linked, because the host may have found its loader by a run path of its own.
#define CALL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_DEFAULT, #function))

enum { most_listed = 256, longest_name = 1024, milliseconds_until_idle = 3000 };

static void give_up(const char* cause) {
  fprintf(stderr, "%s\n", cause);
  _exit(1);
}

static char* allocate(size_t bytes) {
  char* memory = calloc(bytes + 1, 1);
  if (memory == NULL) give_up("out of memory");
  return memory;
}

static void receive_bytes(void* place, size_t bytes) {
  if (fread(place, 1, bytes, stdin) != bytes) _exit(0);
}

static char* receive(void) {
  size_t bytes = 0;
  receive_bytes(&bytes, sizeof bytes);
  char* text = allocate(bytes);
  receive_bytes(text, bytes);
  return text;
}

static void answer(FILE* host, cl_int status, char* text, size_t bytes) {
  fwrite(&status, sizeof status, 1, host);
  fwrite(&bytes, sizeof bytes, 1, host);
  fwrite(text, 1, bytes, host);
  fflush(host);
  free(text);
}

static cl_device_id find_device(const char* platform_name, cl_uint place, const char* device_name) {
  cl_platform_id platforms[most_listed];
  cl_device_id devices[most_listed];
  char name[longest_name] = "";
  cl_uint platform_count = 0;
  CALL(clGetPlatformIDs)(most_listed, platforms, &platform_count);
  for (cl_uint i = 0; i < platform_count && i < most_listed; ++i) {
    cl_uint count = 0;
    CALL(clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strcmp(name, platform_name) != 0) continue;
    CALL(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, most_listed, devices, &count);
    if (place >= count || place >= most_listed) continue;
    CALL(clGetDeviceInfo)(devices[place], CL_DEVICE_NAME, sizeof name, name, NULL);
    if (strcmp(name, device_name) == 0) return devices[place];
  }
  return NULL;
}

static void build_and_answer(FILE* host, cl_context context, cl_device_id device, const char* options,
                             const char* source) {
  cl_int status = CL_SUCCESS;
  cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, &status);
  if (program == NULL) give_up("the driver does not take the source");
  status = CALL(clBuildProgram)(program, 1, &device, options, NULL, NULL);
  size_t bytes = 0;
  if (status == CL_SUCCESS) {
    CALL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    char* binary = allocate(bytes);
    if (CALL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) != CL_SUCCESS) bytes = 0;
    answer(host, status, binary, bytes);
  } else {
    CALL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char* log = allocate(bytes);
    CALL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    answer(host, status, log, strlen(log));
  }
  CALL(clReleaseProgram)(program);
}

static void serve_request(FILE* host, cl_context context, cl_device_id device) {
  char* working_folder = receive();
  char* includes = receive();
  char* options = receive();
  char* source = receive();
  if (chdir(working_folder) != 0 && chdir("/") != 0) give_up("there is no working folder");
  const int folder = open(includes, O_PATH);
  if (folder >= 0) dup2(folder, descriptor_of_includes), close(folder);
  build_and_answer(host, context, device, options, source);
  free(working_folder), free(includes), free(options), free(source);
}

// Also in the middle of a build.
static void* end_with_host(void* unused) {
  struct pollfd host = {STDIN_FILENO, POLLRDHUP, 0};
  while (poll(&host, 1, -1) <= 0) continue;
  _exit(0);
  return unused;
}

// All signals stay blocked, since those that a terminal or a scheduler sends to the whole job are the host's to handle.
static void leave_the_hosts_ways(void) {
  const struct rlimit no_core = {0, 0};
  pthread_t watcher;
  prctl(PR_SET_NAME, "clstream-build");
  setrlimit(RLIMIT_CORE, &no_core);
  signal(SIGCHLD, SIG_DFL);
  dup2(STDERR_FILENO, descriptor_of_includes);  // so that the driver does not get that number
  pthread_create(&watcher, NULL, end_with_host, NULL);
  setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
  setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
  setenv("POCL_CPU_MAX_CU_COUNT", "1", 1);
  setenv("POCL_SIGFPE_HANDLER", "0", 1);
}

int main(int count, char** arguments) {
  if (count != 5) give_up("this program serves clstream, and is not run by hand");
  leave_the_hosts_ways();
  const int has_opencl = dlopen(arguments[1], RTLD_LAZY | RTLD_GLOBAL) != NULL;
  FILE* host = fdopen(STDIN_FILENO, "w");
  cl_device_id device = has_opencl ? find_device(arguments[2], strtoul(arguments[3], NULL, 10), arguments[4]) : NULL;
  cl_context context = device != NULL ? CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL) : NULL;
  if (context == NULL) answer(host, CL_DEVICE_NOT_FOUND, allocate(0), 0), _exit(0);
  struct pollfd request = {STDIN_FILENO, POLLIN, 0};
  while (poll(&request, 1, milliseconds_until_idle) != 0) serve_request(host, context, device);
  _exit(0);
}
