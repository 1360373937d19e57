find_package(SQLite3 3.54 REQUIRED)

# A released migration never changes; a new one goes at the end.
set(migration_literals "")
foreach(migration 001_initial)
  set(file "${CMAKE_CURRENT_SOURCE_DIR}/migrations/${migration}.sql")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" sql)
  string(APPEND migration_literals "R\"sql(${sql})sql\",")
endforeach()
configure_file(migrations.cpp.in migrations.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(driftgate_db STATIC ${sources} "${CMAKE_CURRENT_BINARY_DIR}/migrations.cpp")
set_target_properties(driftgate_db PROPERTIES UNITY_BUILD ${DRIFTGATE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(driftgate_db PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_link_libraries(driftgate_db PUBLIC driftgate_core PRIVATE SQLite3::SQLite3)
