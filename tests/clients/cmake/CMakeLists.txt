# Uses both CMake packages. Two targets have the names that our files look for in CP2K and DBCSR.
cmake_minimum_required(VERSION 3.19)
option(USE_OPENMP "As in DBCSR" ON)
project(dbcsr C)

find_package(clstream 1.0 REQUIRED)
foreach(kind clstream static)
  add_executable(native_${kind} ../native.c)
  target_link_libraries(native_${kind} PRIVATE clstream::${kind})
endforeach()

add_executable(gemm ../gemm.c)
target_link_libraries(gemm PRIVATE clstream::blas clstream::gemm)

find_package(libxstream REQUIRED)
execute_process(COMMAND "${LIBXSTREAM_OPENCL_SCRIPT}" -b 6 kernels.cl "${CMAKE_BINARY_DIR}/kernels.h"
                COMMAND_ERROR_IS_FATAL ANY)
file(WRITE dbm/dbm_multiply_opencl.c "#error the stand-in must keep this file out of the build\n")
add_executable(cp2k ../stand_in.c dbm/dbm_multiply_opencl.c "${CMAKE_BINARY_DIR}/kernels.h")
target_link_libraries(cp2k PRIVATE libxstream::libxstream)

add_executable(dbcsr ../thread_safety.c)
target_compile_definitions(dbcsr PRIVATE EXPECTED=$<BOOL:${USE_OPENMP}>)
