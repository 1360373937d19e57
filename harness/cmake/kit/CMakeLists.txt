# What `driftgate snippet` and `driftgate model` build once for each toolchain. Each target's one
# source only stands in for theirs: record.sh notes the commands for it, which they then run.

cmake_minimum_required(VERSION 4.4)
set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
set(CMAKE_CONFIGURATION_TYPES Release CACHE STRING "" FORCE)
project(kit CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(driftgate REQUIRED PATHS "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake/driftgate" NO_DEFAULT_PATH)

function(add_stand_in target adapters)
  file(CONFIGURE OUTPUT stand_in.cpp CONTENT "")
  add_executable(${target} "${CMAKE_BINARY_DIR}/stand_in.cpp")
  _driftgate_make_worker(${target} "${adapters}")
  set(recorder /bin/sh "${CMAKE_CURRENT_SOURCE_DIR}/record.sh")
  set_target_properties(${target} PROPERTIES
    CXX_COMPILER_LAUNCHER "${recorder};${CMAKE_BINARY_DIR}/${target}.compile"
    CXX_LINKER_LAUNCHER "${recorder};${CMAKE_BINARY_DIR}/${target}.link")
endfunction()

# The wheel's own package file needs an nvcc that accepts this compiler, though no .cu file follows.
# Here the toolkit only lends headers, and without one, libtorch has just the CPU.
function(import_cuda_wheel folder)
  add_library(torch INTERFACE IMPORTED)
  target_include_directories(torch INTERFACE "${folder}include" "${folder}include/torch/csrc/api/include")
  set(libraries torch_cpu c10)
  find_package(CUDAToolkit 13 QUIET)
  if(CUDAToolkit_FOUND)
    list(APPEND libraries torch_cuda c10_cuda)
  endif()
  # A backend only registers its operators, so no symbol would keep it in.
  target_link_options(torch INTERFACE LINKER:--no-as-needed)
  foreach(library IN LISTS libraries)
    add_library(${library} SHARED IMPORTED)
    set_target_properties(${library} PROPERTIES IMPORTED_LOCATION "${folder}lib/lib${library}.so")
    target_link_libraries(torch INTERFACE ${library})
  endforeach()
endfunction()

# When one of these files changes, the kit is made again.
get_property(adapter_dir GLOBAL PROPERTY DRIFTGATE_ADAPTER_DIR)
file(GLOB_RECURSE toolchain "${adapter_dir}/worker/torch/*")
list(APPEND toolchain "${CMAKE_CXX_COMPILER}" "${CMAKE_CURRENT_LIST_FILE}" "$<TARGET_FILE:driftgate::worker>")

if(WITH_TORCH)
  if(IS_DIRECTORY "$ENV{DRIFTGATE_TORCH}")
    list(PREPEND CMAKE_PREFIX_PATH "$ENV{DRIFTGATE_TORCH}" "$ENV{DRIFTGATE_TORCH}/torch")
  endif()
  execute_process(OUTPUT_VARIABLE wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET COMMAND python3 -c
    "from importlib.util import find_spec; print(find_spec('torch').submodule_search_locations[0])")
  # No libtorch has this version, so the candidates are listed, and none is loaded.
  find_package(Torch 0 EXACT QUIET PATHS ${wheel})
  if(NOT Torch_CONSIDERED_CONFIGS)
    message(FATAL_ERROR "There is no libtorch here. Activate an environment that has PyTorch, or set "
      "DRIFTGATE_TORCH to the folder of a libtorch. A snippet of plain C++ needs none: add --no-torch.")
  endif()
  list(GET Torch_CONSIDERED_CONFIGS 0 torch_config)
  cmake_path(SET torch_folder NORMALIZE "${torch_config}/../../../..")
  if(EXISTS "${torch_folder}lib/libtorch_cuda.so" AND IS_DIRECTORY "${torch_folder}../nvidia/cu13")
    import_cuda_wheel("${torch_folder}")
  else()
    find_package(Torch REQUIRED PATHS ${wheel})
  endif()
  list(APPEND toolchain "${torch_config}" "$<TARGET_FILE:torch_cpu>")
  set(adapters torch)
  if(TARGET torch_cuda)
    list(APPEND adapters cuda)
  endif()
  foreach(target tensors all_of_torch model)
    add_stand_in(${target} "${adapters}")
    _driftgate_link_openmp(${target})
  endforeach()
  # GCC instantiates a precompiled header's templates anew for each source. With the smaller header,
  # which is all that most snippets need, that takes a third of the time.
  target_precompile_headers(tensors PRIVATE <torch/types.h> <c10/core/InferenceMode.h> <driftgate/driftgate.h>)
  target_compile_definitions(tensors PRIVATE DRIFTGATE_TENSORS_ONLY)
  target_precompile_headers(all_of_torch PRIVATE <torch/torch.h> <driftgate/driftgate.h>)
  _driftgate_link_model_runner(model)
else()
  add_stand_in(plain "")
endif()

list(JOIN toolchain "\n" toolchain)
file(GENERATE OUTPUT toolchain.txt CONTENT "${toolchain}")
find_program(DRIFTGATE_VALGRIND valgrind)
file(WRITE "${CMAKE_BINARY_DIR}/valgrind.txt" "${DRIFTGATE_VALGRIND}")
