sources = files(
  'account.cpp',
  'attempt.cpp',
  'dbcsr/turns.cpp',
  'host_threads.cpp',
  'job.cpp',
  'judge.cpp',
  'launcher.cpp',
  'ledger.cpp',
  'offer.cpp',
  'precedents.cpp',
  'readiness.cpp',
  'report.cpp',
  'staging.cpp',
  'teardown.cpp',
  'verification.cpp',
)
if ops['gemm']
  sources += files('dbcsr/device_sum.cpp', 'dbcsr/multiplication.cpp', 'dbcsr/panels.cpp', 'dbcsr/portion.cpp')
  sources += files('gemm/pipeline.cpp', 'gemm/request.cpp', 'gemm/shared.cpp')
  # Its loops over C must be vectorised.
  engine += static_library('offload-loops', 'gemm/on_host.cpp', cpp_args: '-ftree-vectorize', kwargs: in_layer)
endif
if ops['dense']
  sources += files('dense/commons.cpp', 'dense/exchange.cpp', 'dense/ranks.cpp', 'dense/request.cpp', 'dense/serve.cpp', 'dense/window.cpp')
endif
if ops['grid']
  sources += files('grid/calls.cpp', 'grid/cp2k_list.cpp')
endif
if ops['pw']
  sources += files('pw/kernels.cpp', 'pw/local_grid.cpp', 'pw/maps.cpp', 'pw/transformer.cpp', 'pw/whole_grid.cpp')
endif
engine += static_library('offload', sources, kwargs: in_layer)
