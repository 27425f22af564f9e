engine += static_library(
  'ops',
  'batch/batch.cpp', 'batch/batch_kernel.cpp', 'batch/blocks.cpp', 'batch/choice.cpp', 'batch/families/cpu.cpp',
  'batch/families/launch.cpp', 'batch/families/mfma.cpp', 'batch/families/mma.cpp', 'batch/families/mma_large.cpp',
  'batch/families/portable.cpp', 'batch/families/portable_small.cpp', 'batch/families/table.cpp', 'batch/fence.cpp',
  'batch/grouping.cpp', 'batch/payoff.cpp', 'batch/products.cpp', 'batch/record_scan.cpp', 'batch/self_test.cpp',
  'batch/tuning.cpp', 'fill.cpp', 'pitched_copy.cpp', 'vectors/combine.cpp', 'vectors/reduce.cpp', 'vectors/walk.cpp',
  kwargs: in_layer,
)

engine += static_library(
  'ops-user-kernels',
  'user_kernels/own_types.cpp', 'user_kernels/signature.cpp', 'user_kernels/user_kernel.cpp',
  'user_kernels/user_source.cpp',
  kwargs: in_layer,
)

if ops['gemm']
  engine += static_library('ops-gemm', 'gemm/kernels.cpp', 'gemm/on_device.cpp', 'gemm/self_test.cpp', kwargs: in_layer)
endif

if ops['dense']
  engine += static_library(
    'ops-dense',
    'dense/deflation.cpp', 'dense/kernels.cpp', 'dense/on_device.cpp', 'dense/problem.cpp', 'dense/reduction.cpp',
    'dense/residual.cpp', 'dense/sample.cpp', 'dense/self_test.cpp', 'dense/steps.cpp', 'dense/triangular.cpp',
    'dense/tridiagonal.cpp',
    kwargs: in_layer,
  )
endif

if have_vkfft
  # Not optimised: vkFFT.h takes minutes to optimise, and only prints text, once per plan.
  unoptimised += static_library('ops-vkfft', 'fft/generator.cpp', kwargs: in_layer + {'override_options': cpp_options + 'optimization=0'})
endif

if ops['fft']
  engine += static_library(
    'ops-fft',
    'fft/plan.cpp', 'fft/on_host.cpp', 'fft/self_test.cpp', 'fft/sphere.cpp', 'fft/sphere_complex.cpp',
    'fft/sphere_real.cpp', 'fft/sticks.cpp', 'fft/sweep.cpp', 'fft/sweep_any_length.cpp',
    'fft/sweep_choice.cpp', 'fft/sweep_chirp.cpp', 'fft/transform.cpp', have_vkfft ? 'fft/sweep_generated.cpp' : [],
    kwargs: in_layer,
  )
endif

if ops['grid']
  engine += static_library(
    'ops-grid',
    'grid/basis.cpp', 'grid/cell.cpp', 'grid/choice.cpp', 'grid/direct_sum.cpp', 'grid/frames.cpp', 'grid/func.cpp',
    'grid/launches.cpp', 'grid/mapping.cpp', 'grid/programs.cpp', 'grid/sample.cpp', 'grid/schedule.cpp',
    'grid/self_test.cpp', 'grid/sums.cpp', 'grid/task_list.cpp',
    # Where a Gaussian's middle lies on a point, its rounding decides which points the task has.
    cpp_args: '-ffp-contract=off',
    kwargs: in_layer,
  )
endif
