sources = files('cp2k_host.cpp', 'head_start.cpp', 'next_symbol.cpp', 'orders.cpp', 'parts.cpp', 'run_member.cpp')
sources += ops['gemm'] ? files('dbcsr_host.cpp', 'next_blas.cpp') : []
sources += ops['dense'] ? files('dense_arguments.cpp') : []
sources += ops['grid'] ? files('twin_list.cpp') : []
sources += ops['pw'] ? files('pw_grids.cpp') : []
foreach name : built_parts
  sources += files('parts' / name + '.cpp')
endforeach
engine += static_library('preload', sources, kwargs: in_layer)
