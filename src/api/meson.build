sources = files(
  'boundary.cpp', 'cp2k.cpp', 'dbcsr_acc.cpp', 'dbcsr_libsmm.cpp', 'handles.cpp', 'hosts.cpp', 'libxstream.cpp',
  'native_batch.cpp', 'native_extend.cpp', 'native_kernels.cpp', 'native_runtime.cpp', 'native_vectors.cpp',
)
foreach op, faces : {'gemm': 'gemm.cpp', 'dense': 'dense.cpp', 'fft': 'fft.cpp', 'grid': ['grid.cpp', 'cp2k_grid.cpp'], 'pw': 'cp2k_pw.cpp'}
  sources += ops[op] ? files(faces) : []
endforeach
engine += static_library('api', sources, kwargs: in_layer)
