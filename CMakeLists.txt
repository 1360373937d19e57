cmake_minimum_required(VERSION 4.4)
project(driftgate VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Performance gates for libtorch and CUDA code, run by ctest")

option(DRIFTGATE_BUILD_CASES "Build the shipped cases, which need libtorch" ${PROJECT_IS_TOP_LEVEL})
option(DRIFTGATE_BUILD_TESTS "Build driftgate's own tests, which need Catch2" OFF)
option(DRIFTGATE_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(DRIFTGATE_UNITY "Compile each part as one source: quicker once, slower after an edit" ON)
set(DRIFTGATE_PREBUILT "" CACHE PATH
  "A folder from scripts/prebuild. Only the cases and the GPU checks are then built, against it")

if(NOT DRIFTGATE_PREBUILT AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
    AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "driftgate is built with GCC 16 or later, and ${CMAKE_CXX_COMPILER} is GCC "
    "${CMAKE_CXX_COMPILER_VERSION}. Name another compiler in CXX, or use scripts/env. A project "
    "that stays on an older GCC can use an installed driftgate, through find_package(driftgate).")
endif()

include(GNUInstallDirs)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(NOT multi_config AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wnon-virtual-dtor>")
  enable_testing()
else()
  # A newer compiler's warnings in driftgate must not stop the user's build.
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
endif()

if(DRIFTGATE_PREBUILT)
  include(harness/cmake/Prebuilt.cmake)
else()
  add_subdirectory(harness)
  add_subdirectory(db)
  if(DRIFTGATE_INSTALL)
    include(harness/cmake/Package.cmake)
  endif()
endif()

if(DRIFTGATE_BUILD_CASES)
  # Cases are what users write, so they keep to the newest standard that nvcc has.
  set(CMAKE_CXX_STANDARD 20)
  # Found here, so that the cases and the GPU tests share one libtorch and one CUDA compiler.
  find_package(Torch REQUIRED)
  add_subdirectory(cases)
  _driftgate_prefer_wheel_libraries(save_script)
  set(CMAKE_CXX_STANDARD 23)
endif()

if(DRIFTGATE_BUILD_TESTS)
  find_package(Catch2 3.16 REQUIRED)
  include(Catch)
  if(NOT DRIFTGATE_PREBUILT)
    add_subdirectory(tests)
    add_subdirectory(tests/benchmarks/history)
  endif()
  if(TARGET torch_cuda)
    add_subdirectory(tests/gpu)
  endif()
  add_subdirectory(tests/benchmarks/gpu)
endif()
