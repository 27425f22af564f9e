/* A library of the host's own that installs a handler when it is loaded, as a JVM or an MPI does. */
#include <signal.h>

static void handle(int number) { (void)number; }

__attribute__((constructor)) static void install(void) { signal(SIGBUS, handle); }
