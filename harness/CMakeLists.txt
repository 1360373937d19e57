find_package(fmt 12.1 REQUIRED)
find_package(nlohmann_json 3.12 REQUIRED)
find_package(CLI11 2.7 REQUIRED)
find_package(Threads REQUIRED)

include(cmake/DriftgateAddCases.cmake)
include(cmake/DriftgateAddGenerated.cmake)
set_property(GLOBAL PROPERTY DRIFTGATE_ADAPTER_DIR "${CMAKE_CURRENT_SOURCE_DIR}/src")

# The build tree is laid out like an installation, so the program finds its files the same way.
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(stage "${PROJECT_BINARY_DIR}/$<$<BOOL:${multi_config}>:$<CONFIG>/>")
set(private_dir "lib/driftgate")

# ---- What the judge and the workers share

set(shared_sources
  src/core/channel.cpp src/core/protocol.cpp src/stats/estimators.cpp src/stats/stopping.cpp)
add_library(driftgate_shared OBJECT ${shared_sources})
target_include_directories(driftgate_shared PRIVATE src)
target_link_libraries(driftgate_shared PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(driftgate_shared PROPERTIES POSITION_INDEPENDENT_CODE ON)

# ---- The judge

# One folder of src/, and the only other parts that it may use.
function(driftgate_part name)
  cmake_parse_arguments(PARSE_ARGN arg "" "" "USES")
  file(GLOB sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS "src/${name}/*.cpp")
  list(REMOVE_ITEM sources ${shared_sources} src/cli/main.cpp)
  add_library(driftgate_${name} STATIC ${sources})
  set_target_properties(driftgate_${name} PROPERTIES
    UNITY_BUILD ${DRIFTGATE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  # That warning takes a source in a unity build for a header.
  target_compile_options(driftgate_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_include_directories(driftgate_${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/src>")
  list(TRANSFORM arg_USES PREPEND "driftgate_")
  target_link_libraries(driftgate_${name} PUBLIC ${arg_USES})
endfunction()

# Makes <part>/embedded.h, with the text of each file: page/report.css is `embedded::report_css`.
function(driftgate_embed part)
  set(constants "")
  foreach(file IN LISTS ARGN)
    set(path "${CMAKE_CURRENT_SOURCE_DIR}/src/${part}/${file}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    string(APPEND constants "inline constexpr std::string_view ${name} = R\"file(${text})file\";\n")
  endforeach()
  file(CONFIGURE OUTPUT "generated/${part}/embedded.h" @ONLY CONTENT
    "#pragma once\n#include <string_view>\nnamespace driftgate::embedded {\n@constants@}\n")
  target_include_directories(driftgate_${part} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
endfunction()

driftgate_part(stats)
target_sources(driftgate_stats PRIVATE $<TARGET_OBJECTS:driftgate_shared>)
driftgate_part(core USES stats)
target_link_libraries(driftgate_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
driftgate_part(gate USES core)
driftgate_part(profile USES core)
driftgate_part(baseline USES gate profile)
driftgate_part(runner USES baseline)
driftgate_part(history USES db)
driftgate_part(report USES baseline history)
driftgate_embed(report page/report.html page/report.css page/chart.js page/report.js)
driftgate_part(exchange USES db)
driftgate_part(standalone USES runner)
driftgate_part(cli USES report exchange standalone)
driftgate_embed(cli completion/bash.sh completion/zsh.zsh completion/fish.fish)
target_compile_definitions(driftgate_cli PRIVATE DRIFTGATE_PRIVATE_DIR="../${private_dir}")

file(GLOB flags CONFIGURE_DEPENDS src/cli/flags/*.cpp)
add_executable(driftgate_judge src/cli/main.cpp ${flags})
# CLI11 is slow to compile, so it is compiled once, and not optimised much.
set_target_properties(driftgate_judge PROPERTIES UNITY_BUILD ${DRIFTGATE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(driftgate_judge PRIVATE -O1)
add_executable(driftgate::judge ALIAS driftgate_judge)
target_link_libraries(driftgate_judge PRIVATE driftgate_cli CLI11::CLI11)
# Not in main.cpp: clang-tidy finds no compile command for a part of a unity build.
set_source_files_properties(src/cli/version.cpp PROPERTIES
  COMPILE_DEFINITIONS DRIFTGATE_VERSION="${PROJECT_VERSION}")
set_target_properties(driftgate_judge PROPERTIES
  OUTPUT_NAME driftgate EXPORT_NAME judge RUNTIME_OUTPUT_DIRECTORY "${stage}bin"
  INSTALL_RPATH "$ORIGIN/../${private_dir}")
add_dependencies(driftgate_judge driftgate_shim driftgate_spy)

# ---- The workers

# The headers alone, for product code that has counters or ranges.
add_library(driftgate_headers INTERFACE)
add_library(driftgate::headers ALIAS driftgate_headers)
target_include_directories(driftgate_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(driftgate_headers INTERFACE cxx_std_17)
set_target_properties(driftgate_headers PROPERTIES EXPORT_NAME headers)

add_subdirectory(src/worker)

# ---- The build tree as a package, which `driftgate snippet` and `driftgate model` build against

include(cmake/DriftgateRuntime.cmake)
_driftgate_find_libstdcxx(libstdcxx)
export(TARGETS driftgate_judge driftgate_worker driftgate_headers NAMESPACE driftgate::
  FILE "${CMAKE_CURRENT_BINARY_DIR}/driftgateTargets.cmake")
file(GENERATE OUTPUT "${stage}lib/cmake/driftgate/driftgateConfig.cmake" CONTENT "
find_package(Threads REQUIRED)
include([==[${CMAKE_CURRENT_BINARY_DIR}/driftgateTargets.cmake]==])
set_target_properties(driftgate::judge driftgate::worker PROPERTIES MAP_IMPORTED_CONFIG_RELEASE \"$<CONFIG>;\")
include([==[${CMAKE_CURRENT_SOURCE_DIR}/cmake/DriftgateAddCases.cmake]==])
include([==[${CMAKE_CURRENT_SOURCE_DIR}/cmake/DriftgateAddGenerated.cmake]==])
set_property(GLOBAL PROPERTY DRIFTGATE_ADAPTER_DIR [==[${CMAKE_CURRENT_SOURCE_DIR}/src]==])
include([==[${CMAKE_CURRENT_SOURCE_DIR}/cmake/DriftgateRuntime.cmake]==])
_driftgate_meet_libstdcxx([==[${libstdcxx}]==] [==[${stage}${private_dir}/runtime]==])
")
set(kit "${CMAKE_CURRENT_SOURCE_DIR}/cmake/kit")
add_custom_target(driftgate_kit VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${stage}${private_dir}/kit" "${stage}${private_dir}/runtime"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink "${libstdcxx}" "${stage}${private_dir}/runtime/libstdc++.so.6"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${kit}/CMakeLists.txt" "${kit}/record.sh" "${stage}${private_dir}/kit")
add_dependencies(driftgate_judge driftgate_kit)
