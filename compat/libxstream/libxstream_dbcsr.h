/* DBCSR's accelerator interface, under the name that LIBXSTREAM gives it. */
#ifndef LIBXSTREAM_DBCSR_H
#define LIBXSTREAM_DBCSR_H

/* Callers bring their own declarations of LIBSMM, whose enum cannot be defined twice. */
#define CLSTREAM_OMIT_LIBSMM
#include <clstream/dbcsr.h>
#include <stdlib.h>

#ifndef DBCSR_STRINGIFY
#define DBCSR_STRINGIFY_AUX(token) #token
#define DBCSR_STRINGIFY(token) DBCSR_STRINGIFY_AUX(token)
#define DBCSR_CONCATENATE2(left, right) left##right
#define DBCSR_CONCATENATE(left, right) DBCSR_CONCATENATE2(left, right)
#define DBCSR_MARK_USED(variable) (void)(variable)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* DBCSR's timers. DBCSR defines them, and clstream never calls them. */
extern void c_dbcsr_timeset(const char** name, const int* length, int* handle);
extern void c_dbcsr_timestop(const int* handle);

#ifdef __cplusplus
}
#endif

#endif
