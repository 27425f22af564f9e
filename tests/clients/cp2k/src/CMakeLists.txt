add_executable(cp2k grid/grid_task_list.c pw/gpu/pw_gpu_internal.c)
target_link_libraries(cp2k PRIVATE libxstream::libxstream)
target_compile_definitions(cp2k PRIVATE $<$<NOT:$<BOOL:${CP2K_ENABLE_GRID_GPU}>>:__NO_OFFLOAD_GRID>
                                        $<$<NOT:$<BOOL:${CP2K_ENABLE_PW_GPU}>>:__NO_OFFLOAD_PW>)
