# Stands in for harness/ and db/ where the compiler is too old for them. scripts/prebuild has filled
# DRIFTGATE_PREBUILT with an installation, driftgate/, and with what the GPU tests link, support/.

find_package(driftgate ${PROJECT_VERSION} EXACT REQUIRED
  PATHS "${DRIFTGATE_PREBUILT}/driftgate" NO_DEFAULT_PATH)
file(CREATE_LINK "${DRIFTGATE_PREBUILT}/driftgate/bin" "${PROJECT_BINARY_DIR}/bin" SYMBOLIC)
if(DRIFTGATE_INSTALL)
  install(DIRECTORY "${DRIFTGATE_PREBUILT}/driftgate/" DESTINATION . USE_SOURCE_PERMISSIONS)
endif()

if(DRIFTGATE_BUILD_TESTS)
  list(PREPEND CMAKE_PREFIX_PATH "${DRIFTGATE_PREBUILT}/support")
  foreach(package fmt nlohmann_json SQLite3)
    find_package(${package} REQUIRED)
  endforeach()
  include("${DRIFTGATE_PREBUILT}/support/lib/cmake/driftgateParts.cmake")
  target_include_directories(driftgate_core INTERFACE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/harness/src")
endif()
