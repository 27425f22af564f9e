engine += static_library(
  'runtime',
  'device.cpp', 'driver_guards.cpp', 'hardware.cpp', 'marker.cpp', 'memory.cpp', 'pinned.cpp',
  'pool.cpp', 'stream.cpp', 'stream_pool.cpp', 'summary.cpp', 'timeline.cpp', 'transfer.cpp',
  kwargs: in_layer,
)
