# What `driftgate snippet` and `driftgate model` build once for each toolchain. Each target's one
# source only stands in for theirs: record.sh notes the commands for it, which they then run.

cmake_minimum_required(VERSION 3.25)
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
  find_package(Torch PATHS ${wheel})
  if(NOT Torch_FOUND)
    message(FATAL_ERROR "There is no libtorch here. Activate an environment that has PyTorch, or set "
      "DRIFTGATE_TORCH to the folder of a libtorch. A snippet of plain C++ needs none: add --no-torch.")
  endif()
  list(APPEND toolchain "${Torch_CONFIG}" "$<TARGET_FILE:torch_cpu>")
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
