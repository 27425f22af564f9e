engine += static_library(
  'runtime',
  'pinned_ring.cpp', 'backlog.cpp', 'command_errors.cpp', 'compiler_use.cpp', 'cpu_workers.cpp', 'device.cpp',
  'driver_start.cpp', 'hardware.cpp', 'host_signals.cpp', 'lent_variables.cpp', 'marker.cpp', 'memory.cpp',
  'opencl.cpp', 'operations.cpp', 'pinned.cpp', 'queues.cpp', 'reclaim.cpp', 'scratch.cpp', 'selection.cpp',
  'stream.cpp', 'stream_pool.cpp', 'summary.cpp', 'timeline.cpp', 'transfer.cpp', 'transfer_rows.cpp',
  'unpack_folder.cpp',
  kwargs: in_layer,
)
