add_executable(history_driver driver.cpp)
target_link_libraries(history_driver PRIVATE driftgate_history)
target_include_directories(history_driver PRIVATE ../..)
# Beside driftgate, where scripts/env finds it.
get_target_property(folder driftgate_judge RUNTIME_OUTPUT_DIRECTORY)
set_target_properties(history_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")
