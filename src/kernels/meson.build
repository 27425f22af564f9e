embedded_names = [
  'atomics_test.cl',
  'batch.h',
  'ceilings.cl',
  'clstream/atomics.h',
  'common.h',
  'cpu.cl',
  'cpu_panel.h',
  'fill.cl',
  'group_by_c.cl',
  'mma.cl',
  'mma_tile.h',
  'norms.cl',
  'portable.cl',
  'transpose.cl',
]

# fs.read makes each file a dependency of the configuration, so an edit is picked up by the next build.
entries = []
foreach name : embedded_names
  entries += 'EmbeddedFile{"' + name + '", R"embedded(' + fs.read(name) + ')embedded"}'
endforeach
embedded_source = configure_file(
  input: 'embedded.cpp.in',
  output: 'embedded.cpp',
  configuration: {'FILES': ',\n'.join(entries)},
)
kernel_dir = meson.current_source_dir()
