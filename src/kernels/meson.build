kernel_dir = meson.current_source_dir()
kernels_of = {
  'batch': 'batch.h element.h cpu.cl cpu_panel.h fence.cl group_by_c.cl group_run.h mfma.cl mma.cl mma_large.cl mma_sums.h mma_tile.h norms.cl order_by_c.cl portable.cl portable_small.cl transpose.cl',
  'vectors': 'combine.cl factor.h reduce.cl reductions.h vectors.h',
  'gemm': 'gemm.cl tile_mfma.h tile_mma.h tile_plain.h',
  'dense': 'copies.cl merges.cl number.h records.h reflectors.cl triangles.cl',
  'fft': 'access.cl any_length.cl chirp.cl',
  'grid': 'cpu_copies.cl cpu_points.cl gpu_collocate.cl gpu_integrate.cl gpu_lines.h join_words.cl pairs.cl points.h records.h sums.h',
  'pw': 'steps.cl',
}
embedded = files('atomics_test.cl', 'cli/ceilings.cl', 'clstream/atomics.h', 'common.h', 'fill.cl', 'matrix_instructions.h', 'mfma_instruction.h')
foreach op : built_ops
  foreach name : kernels_of[op].split()
    embedded += files(op / name)
  endforeach
endforeach
kernel_files = custom_target(input: embedded, output: 'kernel_files.hpp', command: [find_program('embed.sh'), '@INPUT@'], capture: true)
