# Tests of the CUDA adapter. Those that need a GPU are skipped without one.

cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH compiler_folder)
find_program(DRIFTGATE_PTXAS ptxas HINTS "${compiler_folder}" REQUIRED)

add_library(gpu_test_kernels STATIC kernels.cu)
target_include_directories(gpu_test_kernels PUBLIC .. "${PROJECT_SOURCE_DIR}/harness/src")
target_link_libraries(gpu_test_kernels PUBLIC CUDA::cudart)
_driftgate_set_up_cuda(gpu_test_kernels)

# Not through driftgate_add_cases, or ctest would gate them.
add_executable(steered_gpu_cases steered_cases.cpp)
_driftgate_make_worker(steered_gpu_cases cuda)
target_link_libraries(steered_gpu_cases PRIVATE gpu_test_kernels)
set_target_properties(steered_gpu_cases PROPERTIES CUDA_RUNTIME_LIBRARY Shared)

# It takes test_support's sources, as that library needs every worker of the other tests.
add_executable(gpu_tests
  activity_test.cpp clock_probe_test.cpp counter_plan_test.cpp counts_test.cpp shipped_test.cpp
  timing_test.cpp ../support/sandbox.cpp ../support/shell.cpp)
target_include_directories(gpu_tests PRIVATE ..)
target_compile_options(gpu_tests PRIVATE -O0)
target_compile_definitions(gpu_tests PRIVATE
  JUDGE="$<TARGET_FILE:driftgate::judge>"
  CMAKE_PROGRAM="${CMAKE_COMMAND}"
  SCRIPTED_WORKER=""
  STEERED_CASES="$<TARGET_FILE:steered_gpu_cases>"
  TORCH_CASES="$<TARGET_FILE:driftgate_cases>"
  DETECTION_MODEL="$<TARGET_FILE:driftgate_detection>"
  KERNEL_CASES="$<TARGET_FILE:driftgate_kernel_cases>"
  PTXAS="${DRIFTGATE_PTXAS}")
# Catch2 comes first, because the adapter's library has a main function too.
target_link_libraries(gpu_tests PRIVATE
  Catch2::Catch2WithMain driftgate_main_cuda driftgate::worker driftgate_runner driftgate_db CUDA::cudart)
_driftgate_link_cupti(gpu_tests cuda)
add_dependencies(gpu_tests driftgate::judge driftgate_cases driftgate_kernel_cases steered_gpu_cases
  driftgate_detection)

# Times and hardware counters need the GPU to themselves.
set(properties LABELS cuda TIMEOUT 300 SKIP_RETURN_CODE 4)
catch_discover_tests(gpu_tests TEST_SPEC "~[alone]" TEST_PREFIX "cuda: " DISCOVERY_MODE PRE_TEST
  PROPERTIES ${properties})
catch_discover_tests(gpu_tests TEST_SPEC "[alone]" TEST_PREFIX "cuda: " DISCOVERY_MODE PRE_TEST
  PROPERTIES ${properties} RUN_SERIAL TRUE)

# These tests, the benchmark, and every shipped case, all of which the benchmark gates.
get_directory_property(cases DIRECTORY "${PROJECT_SOURCE_DIR}/cases" BUILDSYSTEM_TARGETS)
add_custom_target(cuda_checks)
add_dependencies(cuda_checks gpu_tests ${cases})
