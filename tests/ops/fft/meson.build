if fftw.found()
  fft_suite = executable(
    'fft-tests',
    'test_choice.cpp',
    'test_fft.cpp',
    'test_own_mirrors.cpp',
    'test_resources.cpp',
    dependencies: [support_dep, clstream_dep, fftw, threads],
    override_options: ['optimization=1', 'unity=on'],
  )
  test('fft_any_length', fft_suite, args: '--test-suite-exclude=choice', suite: 'long', env: test_env + {'CLSTREAM_SPECIALIZE': 'never'}, timeout: 600)
  test('fft_choice', fft_suite, args: '--test-suite=choice', suite: 'long', env: test_env, depends: test_driver, timeout: 600)
  test('fft', fft_suite, args: '--test-suite-exclude=spheres_and_primes,choice', env: specializing_env, timeout: 600)
  test('fft_spheres_and_primes', fft_suite, args: '--test-suite=spheres_and_primes', suite: 'long', env: specializing_env, timeout: 900)
endif
