/* All of libclstream-preload and libclstream-blas: a function for each of SYMBOLS, which hands its call to libclstream.
 * That is loaded privately, since its names for DBCSR and CP2K would displace a program's own. A program that links it
 * shares the one instance. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/caught.h"
#include "tables.h"

#define ENGINE "libclstream.so.1"

/* Integers and pointers travel apart from reals, so this one signature passes on any call with up to 40 of the first
 * and 2 of the second. What lies past the real arguments is passed on unread. */
#define EIGHT(T, x) T x##0, T x##1, T x##2, T x##3, T x##4, T x##5, T x##6, T x##7
#define ARGUMENTS(Word, Real) \
  EIGHT(Word, a), EIGHT(Word, b), EIGHT(Word, c), EIGHT(Word, d), EIGHT(Word, e), Real x, Real y
typedef void Forward(const Caught*, ARGUMENTS(uintptr_t, double));

typedef struct {
  Handler* handler; /* set last */
  void* next;
} Symbol;

/* The loader goes by the address of dlsym's caller, which a tail call would change. */
static void* find_next(const char* name) {
  void* volatile found = dlsym(RTLD_NEXT, name);
  return found;
}

static Handler* handler_in(void* engine, const char* name) {
  HandlerLookup* look_up = engine != NULL ? __extension__(HandlerLookup*) dlsym(engine, HANDLER_LOOKUP) : NULL;
  return look_up != NULL ? look_up(name) : NULL;
}

static void* engine_beside_us(void) {
  static const char marker = 0;
  Dl_info us;
  char path[PATH_MAX];
  dladdr(&marker, &us);
  const char* const slash = strrchr(us.dli_fname, '/');
  snprintf(path, sizeof path, "%.*s" ENGINE, slash != NULL ? (int)(slash + 1 - us.dli_fname) : 0, us.dli_fname);
  return dlopen(path, RTLD_LAZY);
}

/* The program's own libclstream serves, unless it is too old or lacks the part. */
static void connect_symbol(Symbol* symbol, const char* name) {
  Handler* handler = handler_in(dlopen(ENGINE, RTLD_LAZY | RTLD_NOLOAD), name);
  if (handler == NULL) handler = handler_in(engine_beside_us(), name);
  if (handler == NULL) {
    const char* const cause = dlerror();
    fprintf(stderr, "clstream: there is no " ENGINE " that serves %s: %s\n", name,
            cause != NULL ? cause : "it lacks it");
    abort();
  }
  __atomic_store_n(&symbol->next, find_next(name), __ATOMIC_RELAXED);
  __atomic_store_n(&symbol->handler, handler, __ATOMIC_RELEASE);
}

/* Another library's constructor may call before ours has run. */
#define STAND_IN(name)                                                                                           \
  static Symbol symbol_##name;                                                                                   \
  void name(ARGUMENTS(uintptr_t, double)) {                                                                      \
    Symbol* const symbol = &symbol_##name;                                                                       \
    if (__atomic_load_n(&symbol->handler, __ATOMIC_ACQUIRE) == NULL) connect_symbol(symbol, #name);              \
    const Caught caught = {#name, __builtin_return_address(0), __atomic_load_n(&symbol->next, __ATOMIC_RELAXED), \
                           find_next};                                                                           \
    ((Forward*)__atomic_load_n(&symbol->handler, __ATOMIC_RELAXED))(&caught, ARGUMENTS(, ));                     \
  }
SYMBOLS(STAND_IN)  // NOLINT(bugprone-reserved-identifier)

static Symbol farewell;

#ifdef SPEAKS_AT_EXIT
static int exit_status;

static void exit_now(int signal_number) {
  (void)signal_number;
  syscall(SYS_exit_group, exit_status); /* NOLINT(bugprone-signal-handler): _exit would lead back here */
}

/* A signal's handler may end the program while that holds a lock of malloc's. */
static void limit_the_farewell(void) {
  signal(SIGALRM, exit_now);
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarms, NULL);
  alarm(3);
}

/* Shells end like this, and run no destructor. */
void _exit(int status) { /* NOLINT(bugprone-reserved-identifier) */
  exit_status = status;
  if (farewell.handler != NULL) ((Farewell*)farewell.handler)(limit_the_farewell);
  if (farewell.next != NULL) (__extension__(void (*)(int)) farewell.next)(status);
  for (;;) syscall(SYS_exit_group, status);
}

#endif

/* Before the program can change its folder, its environment or its threads' cores. */
__attribute__((constructor)) static void connect_all(void) {
  connect_symbol(&farewell, "");
  farewell.next = find_next("_exit");
#define CONNECT(name) connect_symbol(&symbol_##name, #name);
  SYMBOLS(CONNECT)
  dlerror(); /* a program may ask without having failed */
}
