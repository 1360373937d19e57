include_directories(.)

# Speaks the worker's protocol, and measures what a script tells it to.
add_executable(scripted_worker support/scripted_worker.cpp)
target_link_libraries(scripted_worker PRIVATE driftgate_core)

# A real worker whose cases misbehave, or do a known amount of work.
add_executable(sample_worker support/sample_cases.cpp)
_driftgate_make_worker(sample_worker "")
target_compile_options(sample_worker PRIVATE -O2 -fno-builtin)

# The real worker on a scripted GPU.
foreach(worker gpu_worker paired_worker)
  add_executable(${worker} support/gpu_worker.cpp)
  target_link_libraries(${worker} PRIVATE driftgate::worker)
  target_include_directories(${worker} PRIVATE "${PROJECT_SOURCE_DIR}/harness/src")
endforeach()

# Two builds of one library. The tests tell the loader which the worker gets.
foreach(cost 100000 108000)
  add_library(cost_${cost} SHARED support/cost_library.cpp)
  target_compile_definitions(cost_${cost} PRIVATE COST=${cost})
  set_target_properties(cost_${cost} PROPERTIES OUTPUT_NAME cost LIBRARY_OUTPUT_DIRECTORY ${cost})
endforeach()
target_link_libraries(paired_worker PRIVATE cost_100000)
target_compile_definitions(paired_worker PRIVATE WITH_LIBRARY)
set_target_properties(paired_worker PROPERTIES SKIP_BUILD_RPATH ON)

# Counters in a linked library, and in one that is loaded later.
add_library(counted_library SHARED support/counted_library.cpp)
add_library(counted_plugin MODULE support/counted_library.cpp)
target_compile_definitions(counted_plugin PRIVATE LOADED_LATER)
foreach(library counted_library counted_plugin)
  target_link_libraries(${library} PRIVATE driftgate::headers)
  set_target_properties(${library} PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
endforeach()
add_executable(counted_worker support/counted_cases.cpp)
_driftgate_make_worker(counted_worker "")
target_link_libraries(counted_worker PRIVATE counted_library)

# Each header that a user's project includes must compile alone, as C++20.
file(GLOB headers RELATIVE "${PROJECT_SOURCE_DIR}/harness/include" CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/harness/include/driftgate/*.h")
add_library(header_check OBJECT)
target_link_libraries(header_check PRIVATE driftgate::worker)
target_include_directories(header_check PRIVATE "${PROJECT_SOURCE_DIR}/harness/src")
set_target_properties(header_check PROPERTIES CXX_STANDARD 20)
target_compile_options(header_check PRIVATE -Werror=c++23-extensions)
foreach(header IN LISTS headers ITEMS worker/backends.h)
  file(CONFIGURE OUTPUT "${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(header_check PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()

add_library(test_support STATIC support/sandbox.cpp support/shell.cpp)
target_link_libraries(test_support PUBLIC driftgate_cli)
target_compile_definitions(test_support PUBLIC
  JUDGE="$<TARGET_FILE:driftgate_judge>"
  SCRIPTED_WORKER="$<TARGET_FILE:scripted_worker>"
  SAMPLE_WORKER="$<TARGET_FILE:sample_worker>"
  GPU_WORKER="$<TARGET_FILE:gpu_worker>"
  PAIRED_WORKER="$<TARGET_FILE:paired_worker>"
  CHEAP_LIBRARY="$<TARGET_FILE:cost_100000>"
  COSTLY_LIBRARY="$<TARGET_FILE:cost_108000>"
  COUNTED_WORKER="$<TARGET_FILE:counted_worker>"
  COUNTED_PLUGIN="$<TARGET_FILE:counted_plugin>"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BUILD_DIR="${PROJECT_BINARY_DIR}"
  CMAKE_PROGRAM="${CMAKE_COMMAND}")
add_dependencies(test_support driftgate_judge
  scripted_worker sample_worker gpu_worker paired_worker cost_108000 counted_worker counted_plugin)

foreach(kind unit cli e2e)
  file(GLOB sources CONFIGURE_DEPENDS "${kind}/*_test.cpp")
  add_executable(${kind}_tests ${sources})
  target_link_libraries(${kind}_tests PRIVATE test_support Catch2::Catch2WithMain)
  target_compile_options(${kind}_tests PRIVATE -O0)
  catch_discover_tests(${kind}_tests TEST_PREFIX "${kind}: " DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS ${kind} TIMEOUT 900)
endforeach()
target_link_libraries(unit_tests PRIVATE driftgate::worker)

# TSan goes with no other sanitizer, and the counters need only their header.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_executable(raced_tests unit/counters_test.cpp)
  target_link_libraries(raced_tests PRIVATE driftgate::headers Catch2::Catch2WithMain)
  target_compile_definitions(raced_tests PRIVATE $<TARGET_PROPERTY:test_support,COMPILE_DEFINITIONS>)
  target_compile_options(raced_tests PRIVATE -fno-sanitize=all -fsanitize=thread)
  target_link_options(raced_tests PRIVATE -fno-sanitize=all -fsanitize=thread)
  add_test(NAME "unit: counters under TSan" COMMAND raced_tests "scoped counters*")
  set_tests_properties("unit: counters under TSan" PROPERTIES LABELS unit)
endif()

# Never built here. It gives the linter compile commands for the projects that the tests build.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS e2e/*/*.cpp benchmarks/projects/*.cpp)
if(TARGET driftgate_cases)
  find_package(Torch REQUIRED)
  add_library(outside_projects OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(outside_projects PRIVATE driftgate::worker torch)

  target_compile_definitions(e2e_tests PRIVATE SAVE_SCRIPT="$<TARGET_FILE:save_script>")
  add_dependencies(e2e_tests save_script)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(engine)
  add_subdirectory(oracle)
endif()
