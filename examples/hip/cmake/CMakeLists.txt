# A HIP program of two files. Nothing here names wavelift, which comes in with one flag:
#
# cmake -B build -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="$(wavelift hip-config build/wavelift)"
# cmake --build build
# wavelift run build/polynomial --mcpu=gfx942 --kernel horner --grid 4 'f32[]:0,1,2,3' i32:4

cmake_minimum_required(VERSION 3.21)
project(polynomial CXX)

set(GPU_TARGETS gfx942 gfx1100 CACHE STRING "The processors to compile for")
option(GPU_RDC "Link the device code of all files together" OFF)

list(TRANSFORM GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE gpu_flags)
if(GPU_RDC)
    list(APPEND gpu_flags -fgpu-rdc)
endif()

add_executable(polynomial main.hip horner.hip)
set_source_files_properties(main.hip horner.hip PROPERTIES LANGUAGE CXX)
target_compile_options(polynomial PRIVATE -xhip -O2 ${gpu_flags})
target_link_options(polynomial PRIVATE --hip-link ${gpu_flags})
target_link_libraries(polynomial PRIVATE amdhip64)
