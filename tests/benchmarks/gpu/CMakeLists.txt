if(NOT DRIFTGATE_PREBUILT)
  add_executable(stopping_on_traces stopping_on_traces.cpp)
  target_link_libraries(stopping_on_traces PRIVATE driftgate_core)
endif()

if(NOT TARGET cuda_checks)
  return()
endif()

# benchmark.py gives this folder to driftgate as a build of its own, so ctest never sees its cases.
add_executable(benchmark_gpu_cases peer_cases.cpp ../../gpu/steered_cases.cpp)
_driftgate_make_worker(benchmark_gpu_cases cuda)
target_link_libraries(benchmark_gpu_cases PRIVATE gpu_test_kernels)
set_target_properties(benchmark_gpu_cases PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
file(GENERATE OUTPUT "driftgate-files/manifests/$<CONFIG>.txt" CONTENT "source=${CMAKE_CURRENT_BINARY_DIR}
config=$<CONFIG>
target=benchmark_gpu_cases
executable=$<TARGET_FILE:benchmark_gpu_cases>
working_folder=${CMAKE_CURRENT_BINARY_DIR}
")
add_dependencies(cuda_checks benchmark_gpu_cases)

# Not through NVBench's own package file, which needs NVML's development files.
find_path(DRIFTGATE_NVBENCH_INCLUDE_DIR nvbench/nvbench.cuh)
find_library(DRIFTGATE_NVBENCH_LIBRARY nvbench)
if(DRIFTGATE_NVBENCH_INCLUDE_DIR AND DRIFTGATE_NVBENCH_LIBRARY)
  add_executable(nvbench_peer nvbench_peer.cu)
  _driftgate_set_up_cuda(nvbench_peer)
  target_include_directories(nvbench_peer SYSTEM PRIVATE "${DRIFTGATE_NVBENCH_INCLUDE_DIR}")
  target_link_libraries(nvbench_peer PRIVATE gpu_test_kernels "${DRIFTGATE_NVBENCH_LIBRARY}")
  # The library calls the driver's NVML, which a machine that only builds does not have.
  target_link_options(nvbench_peer PRIVATE LINKER:--allow-shlib-undefined)
  add_dependencies(cuda_checks nvbench_peer)
endif()
