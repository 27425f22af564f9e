engine += static_library(
  'runtime',
  'device.cpp', 'guards/compiler_use.cpp', 'guards/signals.cpp', 'guards/start.cpp', 'guards/unpack_folder.cpp',
  'hardware.cpp', 'marker.cpp', 'memory.cpp', 'pinned.cpp', 'pinned_ring.cpp', 'pool.cpp', 'sharing.cpp',
  'stream.cpp', 'stream_pool.cpp', 'summary.cpp', 'timeline.cpp', 'transfer.cpp',
  kwargs: in_layer,
)
