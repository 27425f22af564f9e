faulty_backend = shared_library('faulty-backend', 'faulty_backend.c', c_args: '-Wno-unused-parameter')
test('command', suite, args: '--test-suite=command', suite: 'long', env: test_env, depends: [command, peer, faulty_backend], timeout: 600, priority: 1)

if clang.found()
  foreach target : ['nvptx', 'amdgpu', 'spir']
    test('compile_for_' + target, command, args: ['compile', '--target', target, files('../../samples/cg/cg.cl')])
  endforeach
  test('compile_finds_errors', suite, args: '--test-suite=compile_finds_errors', depends: command)
endif
