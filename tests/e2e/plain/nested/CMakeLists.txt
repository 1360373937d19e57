driftgate_add_cases(nested NO_TORCH SOURCES nested.cpp LABELS nightly
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(nested m)
