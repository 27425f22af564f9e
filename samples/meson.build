water = executable(
  'water',
  'water/main.cpp',
  'water/matrix.cpp',
  'water/worker.cpp',
  dependencies: [clstream_dep, cli11, threads],
)
