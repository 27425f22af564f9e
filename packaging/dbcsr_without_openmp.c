/* A DBCSR built without OpenMP stops if its backend claims to be thread-safe. Linked into it, this answers in our
 * place. */
__attribute__((visibility("hidden"))) int libsmm_acc_is_thread_safe(void) { return 0; }
