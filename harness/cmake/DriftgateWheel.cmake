# PyTorch's wheel has its own CUDA, NCCL and cuDNN, in packages beside it, and needs those versions.
# Its CMake files link the system's toolkit instead, whose folder may hold older ones of all three.

# The folder of those packages, or nothing if libtorch is not a CUDA wheel.
function(_driftgate_find_wheel_packages result)
  set(${result} "" PARENT_SCOPE)
  if(TARGET torch_cpu)
    get_target_property(library torch_cpu LOCATION)
    cmake_path(GET library PARENT_PATH folder)
    cmake_path(SET packages NORMALIZE "${folder}/../../nvidia")
    if(EXISTS "${folder}/libtorch_cuda.so" AND IS_DIRECTORY "${packages}")
      set(${result} "${packages}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# The folder with the wheel's CUDA 13 runtime and CUPTI, or nothing.
function(_driftgate_find_wheel_cuda result)
  set(${result} "" PARENT_SCOPE)
  _driftgate_find_wheel_packages(packages)
  if(packages AND EXISTS "${packages}/cu13/lib/libcupti.so.13")
    set(${result} "${packages}/cu13" PARENT_SCOPE)
  endif()
endfunction()

# Makes an executable that links libtorch start with the libraries that `import torch` would load.
function(_driftgate_prefer_wheel_libraries target)
  _driftgate_find_wheel_packages(packages)
  if(NOT packages)
    return()
  endif()
  file(GLOB folders "${packages}/*/lib")
  list(JOIN folders ":" path)
  target_link_options(${target} BEFORE PRIVATE
    "LINKER:-rpath,${path}"
    # That path then comes before LD_LIBRARY_PATH, and also serves the libraries' own dlopen calls.
    LINKER:--disable-new-dtags
    # The linker sees the toolkit's copies, which may lack functions that libtorch calls.
    LINKER:--allow-shlib-undefined)
  _driftgate_find_wheel_cuda(cuda)
  if(cuda)
    # Options come before all libraries, so no call is bound to the toolkit's runtime.
    set(libraries "${cuda}/lib/libcudart.so.13,${cuda}/lib/libcupti.so.13")
    target_link_options(${target} PRIVATE "LINKER:--push-state,--no-as-needed,${libraries},--pop-state")
  endif()
endfunction()
