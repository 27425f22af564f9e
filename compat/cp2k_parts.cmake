# Turns on CP2K's GRID and PW offload, which it denies to OpenCL, with our libraries as their back ends.
# It runs within CP2K's find_package(libxstream), so the switches that it sets are CP2K's own.
option(CLSTREAM_CP2K_GRID "Serve CP2K's GRID with libclstream-grid" ON)
option(CLSTREAM_CP2K_PW "Serve CP2K's PW with libclstream-pw" ON)

# What our libraries assume of each file. "name: a b" is a function or struct with these parameters or members, in this
# order. A word alone is a switch that the file must mention.
set(_clstream_GRID_files CMakeLists.txt grid/grid_task_list.c grid/gpu/grid_gpu_task_list.h grid/common/grid_basis_set.h
                         offload/offload_buffer.h)
set(_clstream_GRID_facts
    CP2K_ENABLE_GRID_GPU __NO_OFFLOAD_GRID __OFFLOAD_CUDA
    "grid_basis_set: nset nsgf maxco maxpgf lmin lmax npgf nsgf_set first_sgf sphi zet"
    "offload_buffer: size host_buffer device_buffer"
    "grid_gpu_create_task_list: ortho ntasks nlevels natoms nkinds nblocks block_offsets atom_positions atom_kinds \
basis_sets level_list iatom_list jatom_list iset_list jset_list ipgf_list jpgf_list border_mask_list block_num_list \
radius_list rab_list npts_global npts_local shift_local border_width dh dh_inv ptr"
    "grid_gpu_free_task_list: ptr"
    "grid_gpu_collocate_task_list: ptr func nlevels pab_blocks grids"
    "grid_gpu_integrate_task_list: ptr compute_tau nlevels pab_blocks grids hab_blocks forces virial")
set(_clstream_PW_files CMakeLists.txt pw/gpu/pw_gpu_internal.c)
set(_clstream_PW_facts
    CP2K_ENABLE_PW_GPU __NO_OFFLOAD_PW
    "pw_gpu_init: void"
    "pw_gpu_finalize: void"
    "pw_gpu_cfffg: din zout ghatmap npts ngpts scale"
    "pw_gpu_sfffc: zin dout ghatmap npts ngpts nmaps scale"
    "pw_gpu_cff: din zout npts"
    "pw_gpu_ffc: zin dout npts"
    "pw_gpu_cf: din zout npts"
    "pw_gpu_fc: zin dout npts"
    "pw_gpu_f: zin zout dir n m"
    "pw_gpu_fg: zin zout ghatmap npts mmax ngpts scale"
    "pw_gpu_sf: zin zout ghatmap npts mmax ngpts nmaps scale")

# The fact that the text declares for a function or struct, in the form above.
function(_clstream_declared result name text)
  set(names "")
  if(text MATCHES "void ${name}\\(([^)]*)\\)")
    string(REGEX MATCHALL "[a-z_0-9]+ *," names "${CMAKE_MATCH_1},")
  elseif(text MATCHES "struct {([^}]*)} ${name},")
    string(REGEX MATCHALL "[a-z_0-9]+ *," names "${CMAKE_MATCH_1}")
  endif()
  string(REGEX REPLACE " *,;?" " " names "${names}")
  string(STRIP "${name}: ${names}" fact)
  set(${result} "${fact}" PARENT_SCOPE)
endfunction()

# Why we cannot serve a part of this CP2K, or nothing.
function(_clstream_objection result part)
  string(TOLOWER ${part} library)
  set(text "")
  foreach(file IN LISTS _clstream_${part}_files)
    if(EXISTS "${PROJECT_SOURCE_DIR}/src/${file}")
      file(READ "${PROJECT_SOURCE_DIR}/src/${file}" contents)
      string(REPLACE ";" "," contents "${contents}")
      string(APPEND text "${contents}")
    endif()
  endforeach()
  set(why "")
  foreach(fact IN LISTS _clstream_${part}_facts)
    string(REGEX MATCH "^[^:]+" name "${fact}")
    if(name STREQUAL fact)
      string(REGEX MATCH "${name}" found "${text}")
    else()
      _clstream_declared(found ${name} "${text}")
    endif()
    if(NOT found STREQUAL fact)
      set(why "the files of this version are not recognised: ${name} is missing or has changed")
    endif()
  endforeach()
  if(NOT CLSTREAM_CP2K_${part})
    set(why "CLSTREAM_CP2K_${part} is OFF")
  elseif(NOT TARGET clstream::${library})
    set(why "clstream was built without libclstream-${library}")
  elseif(why)
    message(WARNING "clstream leaves CP2K's ${part} on the CPU, because ${why}")
  endif()
  set(${result} "${why}" PARENT_SCOPE)
endfunction()

# This file calls the GPU back end only under CUDA or HIP, and needs nothing else of either.
function(_clstream_open_grid_to_opencl)
  get_target_property(folder cp2k SOURCE_DIR)
  set_property(SOURCE "${folder}/grid/grid_task_list.c" TARGET_DIRECTORY cp2k APPEND
               PROPERTY COMPILE_DEFINITIONS __OFFLOAD_CUDA __OFFLOAD)
endfunction()

if(NOT PROJECT_NAME STREQUAL "cp2k")
  return()
endif()

foreach(_clstream_part GRID PW)
  _clstream_objection(_clstream_why ${_clstream_part})
  if(_clstream_why)
    message(STATUS "clstream: CP2K's ${_clstream_part} is OFF (${_clstream_why})")
    continue()
  endif()
  message(STATUS "clstream: CP2K's ${_clstream_part} is ON")
  set(CP2K_ENABLE_${_clstream_part}_GPU ON)
  string(TOLOWER ${_clstream_part} _clstream_library)
  set_property(TARGET libxstream::libxstream APPEND PROPERTY INTERFACE_LINK_LIBRARIES clstream::${_clstream_library})
  if(_clstream_part STREQUAL "GRID")
    cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}" CALL _clstream_open_grid_to_opencl)
  endif()
endforeach()
