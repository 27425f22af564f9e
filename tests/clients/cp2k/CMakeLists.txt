# A host with the names, switches and declarations that the stand-in looks for in CP2K. It prints the parts that it got.
cmake_minimum_required(VERSION 3.19)
project(cp2k C)
set(CP2K_ENABLE_GRID_GPU OFF)
set(CP2K_ENABLE_PW_GPU OFF)
find_package(libxstream REQUIRED)
add_subdirectory(src)
