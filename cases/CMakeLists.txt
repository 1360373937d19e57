driftgate_add_cases(driftgate_cases
  SOURCES kernels.cpp mlp.cpp networks.cpp overhead_autograd.cpp overhead_operators.cpp
    task_tree.cpp)
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(driftgate_cases PRIVATE OpenMP::OpenMP_CXX)

if(TARGET torch_cuda)
  target_sources(driftgate_cases PRIVATE gpu_models.cpp gpu_operators.cpp)
  driftgate_add_cases(driftgate_kernel_cases NO_TORCH SOURCES gpu_transpose.cu)
endif()

# The models are made by the build, so that they need no download and no Python.
add_executable(save_script models/save_script.cpp)
target_link_libraries(save_script PRIVATE torch)
target_compile_options(save_script PRIVATE -O0)
foreach(model convnet detection)
  add_custom_command(OUTPUT ${model}.pt DEPENDS save_script models/${model}.jit VERBATIM
    COMMAND save_script "${CMAKE_CURRENT_SOURCE_DIR}/models/${model}.jit" ${model}.pt ${model}_dataset.pt)
endforeach()

driftgate_add_model(driftgate_convnet NAME model/convnet BACKEND cpu cuda
  FILE "${CMAKE_CURRENT_BINARY_DIR}/convnet.pt" DEPENDS convnet.pt
  INPUT_DIMS 1,3,32,32 INPUT_MEMORY_FORMAT channels_last)
driftgate_add_model(driftgate_detection NAME model/detection BACKEND cpu cuda
  FILE "${CMAKE_CURRENT_BINARY_DIR}/detection.pt" DEPENDS detection.pt
  DATASET "${CMAKE_CURRENT_BINARY_DIR}/detection_dataset.pt")
