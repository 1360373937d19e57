driftgate_add_cases(driftgate_cases
  SOURCES kernels.cpp mlp.cpp overhead_autograd.cpp overhead_operators.cpp)

if(TARGET torch_cuda)
  target_sources(driftgate_cases PRIVATE gpu_models.cpp gpu_operators.cpp)
  driftgate_add_cases(driftgate_kernel_cases NO_TORCH SOURCES gpu_transpose.cu)
endif()
