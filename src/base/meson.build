engine += static_library(
  'base',
  'hidden_process.cpp', 'imports.cpp', 'settings.cpp',
  kwargs: in_layer,
)
