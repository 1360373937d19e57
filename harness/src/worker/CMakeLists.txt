# The library that case executables link, and what is preloaded into them.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(has_engine ON)
else()
  set(needs_valgrind REQUIRED)
endif()
find_path(DRIFTGATE_VALGRIND_INCLUDE_DIR valgrind/callgrind.h ${needs_valgrind}
  DOC "The folder that holds valgrind/callgrind.h, from Valgrind's package")

execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -E -dM -x c++ -include asm/unistd.h /dev/null
  OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "__NR_[a-z0-9_]+ [0-9]+" system_calls "${macros}")
list(TRANSFORM system_calls REPLACE "__NR_(.+) (.+)" "{\\2, \"\\1\"}")
list(JOIN system_calls ",\n      " system_calls)
configure_file(count/system_call_names.h.in generated/worker/count/system_call_names.h @ONLY)

set(sources
  case_run.cpp cpu_caches.cpp description.cpp execute.cpp inspection.cpp load.cpp options.cpp pmu.cpp
  probes.cpp progress.cpp ranges.cpp registry.cpp sampler.cpp serve.cpp time_pass.cpp
  count/callgrind_counter.cpp count/code_map.cpp count/count_pass.cpp
  count/engine_counter.cpp count/tally.cpp gpu/hardware_counters.cpp gpu/replay.cpp gpu/tracing.cpp)
add_library(driftgate_worker STATIC $<TARGET_OBJECTS:driftgate_shared> ${sources})
add_library(driftgate::worker ALIAS driftgate_worker)
target_include_directories(driftgate_worker PRIVATE .. "${CMAKE_CURRENT_BINARY_DIR}/generated")
# Exported, so that a library that is loaded later shares the executable's counters and ranges.
target_link_options(driftgate_worker INTERFACE
  "LINKER:--export-dynamic-symbol=driftgate_triggers,--export-dynamic-symbol=driftgate_range_hooks")
if(DRIFTGATE_VALGRIND_INCLUDE_DIR)
  target_include_directories(driftgate_worker SYSTEM PRIVATE "${DRIFTGATE_VALGRIND_INCLUDE_DIR}")
endif()
target_compile_features(driftgate_worker PUBLIC cxx_std_20)
target_link_libraries(driftgate_worker PUBLIC driftgate_headers PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
set_target_properties(driftgate_worker PROPERTIES EXPORT_NAME worker POSITION_INDEPENDENT_CODE ON)

add_library(driftgate_shim MODULE
  shim/allocator.cpp shim/arena.cpp shim/strings.cpp)
target_include_directories(driftgate_shim PRIVATE ..)
# The compiler must not turn the shim's loops into calls of the functions that they implement.
target_compile_options(driftgate_shim PRIVATE
  -O2 -fno-builtin -fno-exceptions -fno-lto -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(driftgate_shim PRIVATE -fno-sanitize=all LINKER:-Bsymbolic,-z,now,--as-needed)
set_target_properties(driftgate_shim PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY "${stage}${private_dir}")
if(has_engine)
  find_package(xbyak 7.37 REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
  target_sources(driftgate_shim PRIVATE ${sources})
  target_link_libraries(driftgate_shim PRIVATE xbyak::xbyak ${CMAKE_DL_LIBS})
  # The dispatcher saves no AVX registers, and runs in threads that have no thread-local storage.
  target_compile_options(driftgate_shim PRIVATE -mno-avx -fno-stack-protector -fcf-protection=none)
  # It is loaded into every program that a case starts, so it brings no C++ library along.
  target_link_options(driftgate_shim PRIVATE
    -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--gc-sections,-z,initfirst)
endif()

add_library(driftgate_spy MODULE spy.cpp)
target_compile_options(driftgate_spy PRIVATE -O2 -fno-lto -fno-sanitize=all)
target_link_options(driftgate_spy PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(driftgate_spy PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(driftgate_spy PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${stage}${private_dir}")

add_executable(driftgate_selftest selftest.cpp)
_driftgate_make_worker(driftgate_selftest "")
target_compile_options(driftgate_selftest PRIVATE -O2)
set_target_properties(driftgate_selftest PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${stage}${private_dir}" INSTALL_RPATH "$ORIGIN")
add_dependencies(driftgate_judge driftgate_selftest)
