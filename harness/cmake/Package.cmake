# Install rules and the CPack archive. Both can be moved anywhere: the program's own libraries,
# other than the system's, are installed beside it.

include(CMakePackageConfigHelpers)
set(harness "${PROJECT_SOURCE_DIR}/harness")
set(package_dir "lib/cmake/driftgate")
set(private_dir "lib/driftgate")

install(TARGETS driftgate_judge EXPORT driftgateTargets RUNTIME_DEPENDENCY_SET libraries
  RUNTIME DESTINATION bin)
install(TARGETS driftgate_worker driftgate_headers EXPORT driftgateTargets
  ARCHIVE DESTINATION "${private_dir}")
install(TARGETS driftgate_shim driftgate_spy driftgate_selftest DESTINATION "${private_dir}")
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION "${private_dir}"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib")
# A compiler's own libraries may come with debug information, which is most of their size.
install(CODE "
  file(GLOB runtime \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${private_dir}/lib*.so.*\")
  foreach(library IN LISTS runtime)
    execute_process(COMMAND [==[${CMAKE_STRIP}]==] --strip-debug \"\${library}\" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()")
install(DIRECTORY "${harness}/include/" TYPE INCLUDE)

install(EXPORT driftgateTargets NAMESPACE driftgate:: DESTINATION "${package_dir}")
_driftgate_find_libstdcxx(libstdcxx)
cmake_path(GET libstdcxx FILENAME libstdcxx)
configure_package_config_file("${harness}/cmake/driftgateConfig.cmake.in"
  to-install/driftgateConfig.cmake
  INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(to-install/driftgateConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/to-install/driftgateConfig.cmake"
  "${PROJECT_BINARY_DIR}/to-install/driftgateConfigVersion.cmake"
  "${harness}/cmake/DriftgateAddCases.cmake" "${harness}/cmake/discover.cmake.in"
  "${harness}/cmake/DriftgateAddGenerated.cmake" "${harness}/cmake/DriftgateRuntime.cmake"
  "${harness}/cmake/DriftgateWheel.cmake" "${harness}/cmake/main.cpp.in"
  DESTINATION "${package_dir}")
install(DIRECTORY "${harness}/cmake/kit" DESTINATION "${private_dir}")
install(FILES "${harness}/src/core/details.h" "${harness}/src/core/error.h"
  DESTINATION "${package_dir}/src/core")
install(FILES "${harness}/src/worker/backends.h" DESTINATION "${package_dir}/src/worker")
install(DIRECTORY "${harness}/src/worker/torch" "${harness}/src/worker/cuda"
  DESTINATION "${package_dir}/src/worker")
install(FILES "${PROJECT_SOURCE_DIR}/README.md" TYPE DOC)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples" TYPE DOC)

install(DIRECTORY "${PROJECT_SOURCE_DIR}/db/queries" DESTINATION "${CMAKE_INSTALL_DOCDIR}/db")

# The judge's own libraries that the GPU tests link. Only scripts/prebuild asks for them.
set(parts stats core gate profile baseline runner db)
list(TRANSFORM parts PREPEND driftgate_)
install(TARGETS ${parts} EXPORT driftgateParts
  ARCHIVE DESTINATION lib COMPONENT parts EXCLUDE_FROM_ALL)
install(EXPORT driftgateParts DESTINATION lib/cmake COMPONENT parts EXCLUDE_FROM_ALL)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME "driftgate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
endif()
