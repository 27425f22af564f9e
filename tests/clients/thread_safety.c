/* DBCSR stops unless the backend's thread safety equals its own, and needs __DBCSR_ACC to call it at all. */
int libsmm_acc_is_thread_safe(void);

int main(void) {
#if defined(__DBCSR_ACC) && defined(EXPECTED)
  return libsmm_acc_is_thread_safe() != EXPECTED;
#else
  return 1;
#endif
}
