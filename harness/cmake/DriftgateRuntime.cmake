# The worker library needs a C++ library at least as new as the one that it was compiled against.

# The file that this project's compiler links, whose name ends in its version.
function(_driftgate_find_libstdcxx result)
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so
    OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  get_filename_component(file "${file}" REALPATH)
  set(${result} "${file}" PARENT_SCOPE)
endfunction()

# Where the compiler's is older than `needed`, case executables link the one in `folder` instead.
function(_driftgate_meet_libstdcxx needed folder)
  _driftgate_find_libstdcxx(found)
  string(REGEX MATCH "[0-9][0-9.]*$" found "${found}")
  string(REGEX MATCH "[0-9][0-9.]*$" needed "${needed}")
  if(found AND found VERSION_LESS needed AND EXISTS "${folder}/libstdc++.so.6")
    set_property(TARGET driftgate::worker APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES "${folder}/libstdc++.so.6")
  endif()
endfunction()
