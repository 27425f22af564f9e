subdir('kernels')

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
  'ops/batch.cpp',
  'ops/blocks.cpp',
  'ops/choice.cpp',
  'ops/family.cpp',
  'ops/family_cpu.cpp',
  'ops/family_mma.cpp',
  'ops/family_portable.cpp',
  'ops/grouping.cpp',
  'ops/job.cpp',
  'ops/proof.cpp',
  'ops/survey.cpp',
  'ops/tuning.cpp',
  'runtime/atomics.cpp',
  'runtime/cache.cpp',
  'runtime/device.cpp',
  'runtime/error.cpp',
  'runtime/fill.cpp',
  'runtime/hardware.cpp',
  'runtime/kernel.cpp',
  'runtime/memory.cpp',
  'runtime/pinned.cpp',
  'runtime/program.cpp',
  'runtime/selection.cpp',
  'runtime/self_test.cpp',
  'runtime/settings.cpp',
  'runtime/shortage.cpp',
  'runtime/signature.cpp',
  'runtime/source.cpp',
  'runtime/statistics.cpp',
  'runtime/stream.cpp',
  'runtime/trace.cpp',
  'runtime/transfer.cpp',
  'runtime/user_kernel.cpp',
  'runtime/watch.cpp',
  'runtime/workspace.cpp',
)

# Header-only, so that the library needs none of them at run time.
header_only = []
foreach name : ['fmt', 'libxxhash', 'nlohmann_json']
  header_only += dependency(name).partial_dependency(includes: true)
endforeach

internals_dep = declare_dependency(
  include_directories: [public_includes, compat_includes, include_directories('.')],
  compile_args: ['-DFMT_HEADER_ONLY', '-DXXH_INLINE_ALL', '-DCLSTREAM_VERSION_TEXT="@0@"'.format(meson.project_version())],
  dependencies: [opencl, threads, header_only],
)

exports = files('api/exports.map')
libclstream = both_libraries(
  'clstream',
  core_sources,
  embedded_source,
  dependencies: internals_dep,
  # nodelete: the drivers' threads outlive a dlclose, and so must the state that they use.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'api/exports.map', '-Wl,-z,nodelete'],
  link_depends: exports,
  version: meson.project_version(),
  soversion: 1,
  override_options: cpp_options,
  install: true,
)

clstream_dep = declare_dependency(include_directories: public_includes, link_with: libclstream.get_shared_lib())
meson.override_dependency('clstream', clstream_dep)
