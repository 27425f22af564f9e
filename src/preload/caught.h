/* How a library that stands in for a host's functions hands their calls to libclstream. */
#pragma once

/* A handler takes a pointer to this, and then the call's own arguments. */
typedef struct { /* NOLINT(modernize-use-using) */
  const char* name;
  const void* caller;                   /* an address in the code that has called */
  void* next;                           /* the function of that name behind the stand-in, or null */
  void* (*find_next)(const char* name); /* the same for any name */
} Caught;

/* For a process that ends without its destructors. If it has a job to leave, this calls `first` and does so. */
typedef void Farewell(void (*first)(void)); /* NOLINT(modernize-use-using) */

typedef void Handler(void); /* NOLINT(modernize-use-using) */
/* libclstream exports one, under this name. It joins the job of `clstream run`, and gives a symbol's handler, or null.
 * The empty name's is a Farewell. */
typedef Handler* HandlerLookup(const char* symbol); /* NOLINT(modernize-use-using) */
#define HANDLER_LOOKUP "clstream_private_handler"
