# The counting engine, on programs that make counting hard.

add_library(deepbound_plugin MODULE deepbound_plugin.cpp)
add_executable(child_program child_program.cpp)
add_executable(static_program child_program.cpp)
target_link_options(static_program PRIVATE -static)

add_executable(hard_worker cost_cases.cpp control_flow_cases.cpp)
_driftgate_make_worker(hard_worker "")
target_compile_options(hard_worker PRIVATE -O2 -fno-builtin)
set_source_files_properties(control_flow_cases.cpp PROPERTIES COMPILE_OPTIONS -fnon-call-exceptions)
target_compile_definitions(hard_worker PRIVATE
  DEEPBOUND_PLUGIN="$<TARGET_FILE:deepbound_plugin>"
  CHILD_PROGRAM="$<TARGET_FILE:child_program>"
  STATIC_PROGRAM="$<TARGET_FILE:static_program>")
add_dependencies(hard_worker deepbound_plugin child_program static_program)

add_executable(engine_tests cost_test.cpp control_flow_test.cpp)
target_link_libraries(engine_tests PRIVATE test_support Catch2::Catch2WithMain)
target_compile_options(engine_tests PRIVATE -O0)
target_compile_definitions(engine_tests PRIVATE HARD_WORKER="$<TARGET_FILE:hard_worker>")
add_dependencies(engine_tests hard_worker)
catch_discover_tests(engine_tests TEST_PREFIX "engine: " DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS engine TIMEOUT 900)
