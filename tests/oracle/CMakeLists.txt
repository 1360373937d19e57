# The counting engine against what knows better: the processor, one step at a time, and objdump.

find_package(xbyak 7.37 REQUIRED)
set(engine "${PROJECT_SOURCE_DIR}/harness/src/worker/engine")

add_library(oracle STATIC comparison.cpp stepper.cpp "${engine}/decoder.cpp")
target_include_directories(oracle PUBLIC "${PROJECT_SOURCE_DIR}/harness/src")
target_link_libraries(oracle PUBLIC ${CMAKE_DL_LIBS})
target_compile_definitions(oracle INTERFACE SHIM="$<TARGET_FILE:driftgate_shim>")
set_target_properties(oracle PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_dependencies(oracle driftgate_shim)

# These run with the shim preloaded.
add_executable(preloaded_tests
  preloaded_main.cpp random_program.cpp random_program_test.cpp stress_test.cpp)
target_link_libraries(preloaded_tests PRIVATE Catch2::Catch2)
# Two threads could otherwise both look a symbol up.
target_link_options(preloaded_tests PRIVATE LINKER:-z,now)

add_executable(oracle_tests decoder_test.cpp emitter_test.cpp objdump.cpp "${engine}/emitter.cpp")
target_link_libraries(oracle_tests PRIVATE driftgate_runner Catch2::Catch2WithMain)
target_compile_definitions(oracle_tests PRIVATE OBJDUMP="${CMAKE_OBJDUMP}")

if(TARGET driftgate_cases)
  add_library(comparing_engine MODULE comparing_engine.cpp)
  target_link_libraries(comparing_engine PRIVATE oracle)
  target_link_options(comparing_engine PRIVATE LINKER:-z,now)
  target_sources(oracle_tests PRIVATE cases_test.cpp)
  target_compile_definitions(oracle_tests PRIVATE
    CASES="$<TARGET_FILE:driftgate_cases>"
    COMPARING_ENGINE="$<TARGET_FILE:comparing_engine>"
    TORCH_FOLDER="$<TARGET_FILE_DIR:torch_cpu>")
  add_dependencies(oracle_tests comparing_engine driftgate_cases)
endif()

foreach(tests preloaded_tests oracle_tests)
  target_link_libraries(${tests} PRIVATE oracle xbyak::xbyak)
  target_compile_options(${tests} PRIVATE -O0)
  catch_discover_tests(${tests} TEST_PREFIX "engine: " DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS engine TIMEOUT 900)
endforeach()
# It reads gigabytes of text.
set_source_files_properties(objdump.cpp PROPERTIES COMPILE_OPTIONS -O2)
