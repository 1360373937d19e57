find_package(Torch REQUIRED)
driftgate_add_cases(driftgate_cases
  SOURCES kernels.cpp mlp.cpp overhead_autograd.cpp overhead_operators.cpp)
