fftw = dependency('fftw3', required: get_option('fft').enabled() and get_option('tests').enabled())
if fftw.found()
  fft_suite = executable(
    'fft-tests',
    'test_fft.cpp',
    dependencies: [support_dep, fft_dep, fftw, threads],
    override_options: ['optimization=1'],
  )
  test('fft', fft_suite, args: '--test-suite-exclude=spheres_and_primes', env: test_env, timeout: 600)
  test('fft_spheres_and_primes', fft_suite, args: '--test-suite=spheres_and_primes', suite: 'long', env: test_env, timeout: 900)
endif
