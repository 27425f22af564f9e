/* All of libclstream-host-blas. It needs the BLAS that the build has chosen, so that libclstream itself does not. */
void sgemm_(void), dgemm_(void), cgemm_(void), zgemm_(void);
__attribute__((used)) static void (*const needed[])(void) = {sgemm_, dgemm_, cgemm_, zgemm_};
