# driftgate_add_cases(<target> SOURCES <file>... [NO_TORCH] [CUDA]
#                     [LABELS <label>...] [WORKING_DIRECTORY <folder>])
#
# Adds an executable, and a CTest test for each case in it. ctest discovers the tests when it starts.
#   NO_TORCH  Plain C++ or CUDA cases, without libtorch.
#   CUDA      With NO_TORCH: link the CUDA runtime. A .cu source implies it.

cmake_policy(PUSH)
cmake_policy(VERSION 4.4)
include("${CMAKE_CURRENT_LIST_DIR}/DriftgateWheel.cmake")

# A macro, so that libtorch is found in the caller's scope: a CUDA build of it enables the CUDA
# language, which CMake does not allow inside a function.
macro(driftgate_add_cases)
  if(NOT "${ARGV}" MATCHES "(^|;)NO_TORCH(;|$)" AND NOT TARGET torch)
    find_package(Torch REQUIRED)
  endif()
  _driftgate_add_cases(${ARGV})
endmacro()

function(_driftgate_add_cases target)
  cmake_parse_arguments(PARSE_ARGN arg "NO_TORCH;CUDA" "WORKING_DIRECTORY" "SOURCES;LABELS")
  # A misspelt keyword would pass for one more label.
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES OR NOT arg_SOURCES
      OR arg_LABELS MATCHES "(^|;)(WORK[A-Z]*_DIR[A-Z]*|NO.?TORCH|SOURCE)(;|$)")
    message(FATAL_ERROR "driftgate_add_cases(${target} ${ARGN}): the form is <target> SOURCES "
      "<file>... [NO_TORCH] [CUDA] [LABELS <label>...] [WORKING_DIRECTORY <folder>]")
  endif()

  add_executable(${target} ${arg_SOURCES})
  if(NOT DEFINED CMAKE_CXX_SCAN_FOR_MODULES)
    # The scan would read libtorch's headers twice, and keep ccache out.
    set_target_properties(${target} PROPERTIES CXX_SCAN_FOR_MODULES OFF)
  endif()
  if(NOT arg_NO_TORCH AND TARGET torch_cuda)
    set(adapters torch cuda)
  elseif(NOT arg_NO_TORCH)
    set(adapters torch)
  elseif(arg_CUDA OR arg_SOURCES MATCHES "\\.cu(;|$)")
    set(adapters cuda)
  else()
    set(adapters "")
  endif()
  if(CMAKE_CUDA_COMPILER_LOADED AND "cuda" IN_LIST adapters)
    _driftgate_set_up_cuda(${target})
  endif()
  _driftgate_make_worker(${target} "${adapters}")
  add_dependencies(${target} driftgate::judge)
  if(NOT CMAKE_CROSSCOMPILING)
    _driftgate_note_builds(${target})
  endif()

  cmake_path(APPEND CMAKE_CURRENT_BINARY_DIR "${arg_WORKING_DIRECTORY}" OUTPUT_VARIABLE folder)
  list(TRANSFORM arg_LABELS REPLACE "(.+)" "label=\\1\n")
  list(JOIN arg_LABELS "" labels)
  get_property(started GLOBAL PROPERTY DRIFTGATE_MANIFEST SET)
  if(NOT started)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _driftgate_write_manifest)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _driftgate_hook_summary)
    _driftgate_write_judge_location()
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY DRIFTGATE_MANIFEST "target=${target}
executable=$<TARGET_FILE:${target}>
working_folder=${folder}
${labels}")

  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(script "${CMAKE_BINARY_DIR}/driftgate-files/${target}.cmake")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/discover.cmake.in" "${script}" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()

# Notes what an executable is built from: the commit, which its results are credited to, and the
# baselines, for a later build that is timed against this one. Nothing runs after a target that is up
# to date, so the link depends on a file that changes with the content of the checkout.
function(_driftgate_note_builds target)
  set(notes "${CMAKE_BINARY_DIR}/driftgate-files/tests-$<CONFIG>")
  set(build --build "${CMAKE_BINARY_DIR}" "$<$<BOOL:$<CONFIG>>:--config=$<CONFIG>>")
  if(NOT TARGET driftgate_note_source)
    add_custom_target(driftgate_note_source COMMAND driftgate::judge note-source ${build}
      BYPRODUCTS "${notes}/source.code" COMMENT "Noting the commit for driftgate"
      VERBATIM COMMAND_EXPAND_LISTS)
    add_dependencies(driftgate_note_source driftgate::judge)
  endif()
  add_dependencies(${target} driftgate_note_source)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${notes}/source.code")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND_EXPAND_LISTS
    COMMAND "${CMAKE_COMMAND}" -E copy "${notes}/source.json" "${notes}/${target}.built-from"
    COMMAND driftgate::judge note-baselines ${build})
endfunction()

# C++20 for a target's .cu files, and the same CUDA runtime as the adapter's.
function(_driftgate_set_up_cuda target)
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
  target_compile_features(${target} PRIVATE cuda_std_20)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
    # CMake has the linker search the folders of nvcc's host compiler, with its older C++ library.
    _driftgate_find_libstdcxx(libstdcxx)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${libstdcxx}")
  endif()
endfunction()

# Gives an executable its main function. The adapters to libtorch and CUDA are compiled here, in
# the user's project, because they must match the user's versions of both.
function(_driftgate_make_worker target adapters)
  get_property(adapter_dir GLOBAL PROPERTY DRIFTGATE_ADAPTER_DIR)
  string(JOIN "_" library driftgate_main ${adapters})
  if(NOT TARGET ${library})
    set(framework nullptr)
    set(open_gpu nullptr)
    set(sources "")
    if("cuda" IN_LIST adapters)
      set(open_gpu open_plain_gpu)
      foreach(part activity clock_probe counter_plan cuda_gpu range_profiler)
        list(APPEND sources worker/cuda/${part}.cpp)
      endforeach()
    endif()
    if("torch" IN_LIST adapters)
      set(framework torch_framework)
      list(APPEND sources worker/torch/framework.cpp)
    endif()
    if(adapters STREQUAL "torch;cuda")
      set(open_gpu open_torch_gpu)
      list(APPEND sources worker/torch/torch_gpu.cpp)
    endif()
    list(TRANSFORM sources PREPEND "${adapter_dir}/")

    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/main.cpp.in" content)
    string(CONFIGURE "${content}" content @ONLY)
    set(main "${CMAKE_BINARY_DIR}/driftgate-files/${library}-$<CONFIG>.cpp")
    file(GENERATE OUTPUT "${main}" CONTENT "${content}")

    _driftgate_add_adapter(${library} "${main}" ${sources})
    target_include_directories(${library} PRIVATE "${adapter_dir}")
    _driftgate_link_adapters(${library} "${adapters}")
    if("cuda" IN_LIST adapters)
      _driftgate_link_cupti(${library} "${adapters}")
    endif()
    target_compile_definitions(${library} PRIVATE
      "DRIFTGATE_TORCH_FLAVOUR=\"$<IF:$<IN_LIST:cuda,${adapters}>,cuda,cpu>\"")
  endif()
  # The property, and not target_link_libraries, leaves the user free to use either of its forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library} driftgate::worker)
  _driftgate_link_adapters(${target} "${adapters}")
  if("torch" IN_LIST adapters)
    _driftgate_prefer_wheel_libraries(${target})
  endif()
endfunction()

# A library of driftgate's sources in the user's project. They keep to C++20, as nvcc does.
function(_driftgate_add_adapter library)
  add_library(${library} STATIC ${ARGN})
  target_link_libraries(${library} PRIVATE driftgate::worker)
  set_target_properties(${library} PROPERTIES
    CXX_STANDARD 20 CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON)
endfunction()

function(_driftgate_link_adapters target adapters)
  if("torch" IN_LIST adapters)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES torch)
  endif()
  if("cuda" IN_LIST adapters)
    if(NOT TARGET CUDA::cudart)
      find_package(CUDAToolkit REQUIRED)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES CUDA::cudart)
  endif()
endfunction()

# CUPTI lies in a different place in NVIDIA's toolkit, in conda's, and beside PyTorch's wheel. A
# program with the wheel's libtorch runs with the wheel's CUDA, so it needs those headers.
function(_driftgate_link_cupti target adapters)
  _driftgate_find_wheel_cuda(wheel_cuda)
  if(wheel_cuda AND "torch" IN_LIST adapters)
    target_include_directories(${target} SYSTEM BEFORE PRIVATE "${wheel_cuda}/include")
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
    return()  # _driftgate_prefer_wheel_libraries links the library.
  endif()
  get_target_property(runtime CUDA::cudart IMPORTED_LOCATION)
  set(roots "${runtime}/../.." "${runtime}/../../extras/CUPTI" "${runtime}/../../../../extras/CUPTI")
  set(hints ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT})
  foreach(root IN LISTS roots wheel_cuda)
    cmake_path(NORMAL_PATH root)
    list(APPEND hints "${root}")
  endforeach()
  find_path(DRIFTGATE_CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${hints}
    PATH_SUFFIXES include REQUIRED)
  find_path(DRIFTGATE_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${hints}
    PATH_SUFFIXES include REQUIRED)
  find_library(DRIFTGATE_CUPTI_LIBRARY NAMES cupti libcupti.so.13 HINTS ${hints}
    PATH_SUFFIXES lib64 lib REQUIRED)
  target_include_directories(${target} SYSTEM PRIVATE
    "${DRIFTGATE_CUPTI_INCLUDE_DIR}" "${DRIFTGATE_NVTX_INCLUDE_DIR}")
  target_link_libraries(${target} PRIVATE "${DRIFTGATE_CUPTI_LIBRARY}" ${CMAKE_DL_LIBS})
endfunction()

function(_driftgate_write_judge_location)
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/driftgate-files/judge-$<LOWER_CASE:$<CONFIG>>.cmake"
    CONTENT "set(driftgate_judge [==[$<TARGET_FILE:driftgate::judge>]==])
set(driftgate_config [==[$<CONFIG>]==])
")
endfunction()

# Tells the driftgate program what the build holds. Runs once, when all targets are known.
function(_driftgate_write_manifest)
  if(NOT CMAKE_TESTING_ENABLED AND (BUILD_TESTING OR NOT DEFINED BUILD_TESTING))
    message(WARNING "At the top of the build, ctest will not find driftgate's cases: call "
      "enable_testing() in ${CMAKE_SOURCE_DIR}/CMakeLists.txt")
  endif()
  find_program(DRIFTGATE_VALGRIND valgrind DOC "Counts instructions where driftgate's own engine cannot")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  get_property(targets GLOBAL PROPERTY DRIFTGATE_MANIFEST)
  set(folder "${CMAKE_BINARY_DIR}/driftgate-files/manifests")
  file(REMOVE_RECURSE "${folder}")
  file(GENERATE OUTPUT "${folder}/$<CONFIG>.txt" CONTENT "source=${CMAKE_SOURCE_DIR}
build=${CMAKE_BINARY_DIR}
config=$<CONFIG>
multi_config=$<BOOL:${multi_config}>
valgrind=${DRIFTGATE_VALGRIND}
${targets}")
endfunction()

# CTest hides what a passing test prints, but shows the output of CTEST_CUSTOM_POST_TEST, which it
# takes from one file at the top of the build. A project's own file gets one more line.
function(_driftgate_hook_summary)
  set(files "${CMAKE_BINARY_DIR}/driftgate-files")
  file(WRITE "${files}/show-summary.sh" [[
summary="${0%/*}/summary-$PPID.txt"
if [ -f "$summary" ]; then cat "$summary"; rm -f "$summary"; fi
]])
  file(WRITE "${files}/summary-hook.cmake"
    "list(APPEND CTEST_CUSTOM_POST_TEST [==[/bin/sh \"${files}/show-summary.sh\"]==])
set(ENV{DRIFTGATE_SUMMARY_HOOK} [==[${CMAKE_BINARY_DIR}]==])
")
  set(custom "${CMAKE_BINARY_DIR}/CTestCustom.cmake")
  if(NOT EXISTS "${custom}" AND EXISTS "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
    set(custom "${CMAKE_BINARY_DIR}/CTestCustom.ctest")
  endif()
  set(content "")
  if(EXISTS "${custom}")
    if(IS_SYMLINK "${custom}" OR CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR)
      return()  # It may be a source file.
    endif()
    file(READ "${custom}" content)
  endif()
  if(NOT content MATCHES "driftgate-files/summary-hook")
    file(APPEND "${custom}"
      "\ninclude(\"\${CMAKE_CURRENT_LIST_DIR}/driftgate-files/summary-hook.cmake\" OPTIONAL)\n")
  endif()
endfunction()

cmake_policy(POP)
