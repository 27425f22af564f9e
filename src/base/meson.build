engine += static_library(
  'base',
  'cores.cpp', 'imports.cpp', 'settings.cpp',
  kwargs: in_layer,
)
