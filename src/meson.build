subdir('kernels')
subdir('programs/compiler')

core_sources = files(
  'api/boundary.cpp',
  'api/cp2k.cpp',
  'api/dbcsr_acc.cpp',
  'api/dbcsr_libsmm.cpp',
  'api/handles.cpp',
  'api/hosts.cpp',
  'api/libxstream.cpp',
  'api/native_batch.cpp',
  'api/native_extend.cpp',
  'api/native_kernels.cpp',
  'api/native_runtime.cpp',
  'api/native_vectors.cpp',
  'base/hidden_process.cpp',
  'base/imports.cpp',
  'base/settings.cpp',
  'batch/batch.cpp',
  'batch/batch_kernel.cpp',
  'batch/blocks.cpp',
  'batch/families/cpu.cpp',
  'batch/families/launch.cpp',
  'batch/families/mfma.cpp',
  'batch/families/mma.cpp',
  'batch/families/mma_large.cpp',
  'batch/families/portable.cpp',
  'batch/families/portable_small.cpp',
  'batch/families/table.cpp',
  'batch/fence.cpp',
  'batch/grouping.cpp',
  'batch/job.cpp',
  'batch/payoff.cpp',
  'batch/plan.cpp',
  'batch/record_scan.cpp',
  'batch/self_test.cpp',
  'batch/tuning.cpp',
  'programs/atomics.cpp',
  'programs/background.cpp',
  'programs/build.cpp',
  'programs/cache.cpp',
  'programs/compile_turn.cpp',
  'programs/compiler_process.cpp',
  'programs/elements.cpp',
  'programs/fill.cpp',
  'programs/include_links.cpp',
  'programs/include_stamp.cpp',
  'programs/kernel.cpp',
  'programs/own_types.cpp',
  'programs/program.cpp',
  'programs/self_test.cpp',
  'programs/signature.cpp',
  'programs/source.cpp',
  'programs/user_kernel.cpp',
  'runtime/backlog.cpp',
  'runtime/command_errors.cpp',
  'runtime/compiler_use.cpp',
  'runtime/cpu_workers.cpp',
  'runtime/device.cpp',
  'runtime/driver_start.cpp',
  'runtime/hardware.cpp',
  'runtime/host_signals.cpp',
  'runtime/lent_variables.cpp',
  'runtime/marker.cpp',
  'runtime/memory.cpp',
  'runtime/opencl.cpp',
  'runtime/operations.cpp',
  'runtime/pinned.cpp',
  'runtime/queues.cpp',
  'runtime/reclaim.cpp',
  'runtime/selection.cpp',
  'runtime/stream.cpp',
  'runtime/stream_pool.cpp',
  'runtime/summary.cpp',
  'runtime/timeline.cpp',
  'runtime/transfer.cpp',
  'runtime/transfer_rows.cpp',
  'runtime/unpack_folder.cpp',
  'runtime/workspace.cpp',
  'vectors/combine.cpp',
  'vectors/reduce.cpp',
  'vectors/walk.cpp',
)

# Header-only, so that the library needs none of them at run time.
header_only = []
foreach package : [fmt, xxhash, json]
  header_only += package.partial_dependency(includes: true)
endforeach

internals_dep = declare_dependency(
  include_directories: [public_includes, compat_includes, include_directories('.')],
  compile_args: ['-DFMT_HEADER_ONLY', '-DXXH_INLINE_ALL', '-DCLSTREAM_VERSION_TEXT="@0@"'.format(meson.project_version())],
  dependencies: [opencl, threads, dl, header_only],
)

# A library that is preloaded enters programs which bring a C++ runtime or an OpenCL loader of their own, older or newer
# than ours. So it holds its runtime, and needs only the C library. A sanitizer must see the calls of a shared runtime.
stand_ins = []
self_contained = []
if get_option('b_sanitize') == 'none'
  stand_ins = static_library('stand-ins', 'base/unwinder.cpp', 'runtime/loader_on_demand.cpp', dependencies: internals_dep, pic: true, override_options: ['cpp_std=c++20'])
  # As arguments, since libclstream.a must not take them in. Nothing calls the constructor, so it is asked for by name.
  self_contained = ['-static-libstdc++', '-static-libgcc', '-Wl,--undefined=prime_own_unwinder', stand_ins.full_path()]
endif

exports = files('api/exports.map')
libclstream = both_libraries(
  'clstream',
  core_sources,
  core_kernels,
  compiler_image,
  dependencies: internals_dep,
  # nodelete: the drivers' threads outlive a dlclose, and so must the state that they use.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'api/exports.map', '-Wl,-z,nodelete'] + self_contained,
  link_depends: [exports, stand_ins],
  version: meson.project_version(),
  soversion: 1,
  override_options: cpp_options,
  install: true,
)

clstream_dep = declare_dependency(include_directories: public_includes, link_with: libclstream.get_shared_lib())
meson.override_dependency('clstream', clstream_dep)
