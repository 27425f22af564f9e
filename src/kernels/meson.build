# The one rule that embeds a library's kernels: custom_target(input: FILES, kwargs: embed).
embed = {'output': 'kernel_files.hpp', 'command': [find_program('embed.sh'), '@INPUT@'], 'capture': true}

kernel_dir = meson.current_source_dir()
common_h = files('common.h')
matrix_instructions_h = files('matrix_instructions.h', 'mfma_instruction.h')
core_kernels = custom_target(
  input: [
    common_h,
    matrix_instructions_h,
    files('atomics_test.cl', 'clstream/atomics.h'),
    files('batch.h', 'fence.cl', 'group_by_c.cl', 'order_by_c.cl'),
    files('cpu.cl', 'cpu_panel.h'),
    files('mma.cl', 'mma_large.cl', 'mma_sums.h', 'mma_tile.h'),
    files('element.h', 'group_run.h', 'mfma.cl', 'portable.cl', 'portable_small.cl'),
    files('combine.cl', 'factor.h', 'reduce.cl', 'reductions.h', 'vectors.h'),
    files('fill.cl', 'norms.cl', 'transpose.cl'),
  ],
  kwargs: embed,
)
