#include <stdio.h>

void pw_gpu_init(void);
void pw_gpu_finalize(void);
void pw_gpu_cfffg(double* din, double* zout, int* ghatmap, int* npts, int ngpts, double scale);
void pw_gpu_sfffc(double* zin, double* dout, int* ghatmap, int* npts, int ngpts, int nmaps, double scale);
void pw_gpu_cff(double* din, double* zout, int* npts);
void pw_gpu_ffc(double* zin, double* dout, int* npts);
void pw_gpu_cf(double* din, double* zout, int* npts);
void pw_gpu_fc(double* zin, double* dout, int* npts);
void pw_gpu_f(double* zin, double* zout, int dir, int n, int m);
void pw_gpu_fg(double* zin, double* zout, int* ghatmap, int* npts, int mmax, int ngpts, double scale);
void pw_gpu_sf(double* zin, double* zout, int* ghatmap, int* npts, int mmax, int ngpts, int nmaps, double scale);

void try_pw(void) {
#ifndef __NO_OFFLOAD_PW
  double signal[] = {5, 0, 2, 0};
  double spectrum[4] = {0};
  pw_gpu_f(signal, spectrum, 1, 2, 1);
  printf(spectrum[0] == 7 && spectrum[2] == 3 ? "PW " : "a wrong PW ");
#endif
}
