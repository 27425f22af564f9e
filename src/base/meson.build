engine += static_library(
  'base',
  'cores.cpp', 'hidden_process.cpp', 'imports.cpp', 'settings.cpp',
  kwargs: in_layer,
)
