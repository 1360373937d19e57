# driftgate_add_model(<target> FILE <model> [<keyword> <value>...]...)
# driftgate_add_snippet(<target> STMT <code>... [<keyword> <value>...]...)
#
# Each adds an executable with one case, whose source `driftgate` writes. docs/models.md and
# docs/snippets.md list the keywords.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

function(driftgate_add_model target)
  set(command model)
  set(valued FILE=--model BACKEND=--backend INPUT=--input INPUT_DIMS=--input_dims
    INPUT_TYPE=--input_type INPUT_MEMORY_FORMAT=--input_memory_format INPUT_FILE=--input_file
    DATASET=--dataset USE_BUNDLED_INPUT=--use_bundled_input EXPECT=--expect RTOL=--rtol ATOL=--atol)
  set(switches NO_INPUTS=--no_inputs=true)
  set(needed FILE)
  _driftgate_add_generated()
  _driftgate_link_model_runner(${target})
endfunction()

function(driftgate_add_snippet target)
  set(command snippet --origin "${CMAKE_CURRENT_LIST_FILE}")
  set(valued STMT=--stmt SETUP=--setup GLOBAL_SETUP=--global-setup DEVICE=--device)
  set(switches NO_TORCH=--no-torch)
  set(needed STMT)
  _driftgate_add_generated()
  if(NOT "NO_TORCH" IN_LIST arg_given)
    _driftgate_link_openmp(${target})
  endif()
endfunction()

# A macro, so that it reads the calling function's own arguments: no list can carry their
# semicolons, brackets and backslashes.
macro(_driftgate_add_generated)
  list(APPEND valued NAME=--name THREADS=--threads INTEROP_THREADS=--interop-threads
    THRESHOLD=--threshold TIMEOUT=--timeout LABELS=--labels LINK= DEPENDS=)
  list(APPEND switches COLD=--cold=true)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-source")
  set(words 0)
  foreach(word IN LISTS command ITEMS --generate "${folder}")
    _driftgate_add_word(word)
  endforeach()

  foreach(list given LINK DEPENDS)
    set(arg_${list} "")
  endforeach()
  set(keyword "")
  set(awaited FALSE)
  set(index 1)
  while(index LESS ARGC)
    set(argument ARGV${index})
    math(EXPR index "${index} + 1")
    if(keyword MATCHES "^(LABELS|LINK|DEPENDS)$" AND ${argument} MATCHES "^[A-Z_]+$")
      if(NOT ";${valued};${switches}" MATCHES ";${${argument}}=")
        set(awaited TRUE)  # A label or a target in capitals.
      endif()
    endif()
    if(NOT awaited AND ${argument} MATCHES "^[A-Z][A-Z_]+$")
      set(keyword "${CMAKE_MATCH_0}")
      list(APPEND arg_given ${keyword})
      if(";${switches}" MATCHES ";${keyword}=([^;]*)")
        _driftgate_add_word(CMAKE_MATCH_1)
        set(keyword "")
      elseif(";${valued}" MATCHES ";${keyword}=([^;]*)")
        set(flag "${CMAKE_MATCH_1}")
        set(awaited TRUE)
      else()
        string(REGEX REPLACE "=[^;]*;?" " " known "${valued};${switches}")
        message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}(${target}): ${keyword} is not one of ${known}")
      endif()
    elseif(keyword STREQUAL "")
      message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}(${target}): '${${argument}}' follows no keyword")
    else()
      set(awaited FALSE)
      if(flag STREQUAL "")
        list(APPEND arg_${keyword} "${${argument}}")
      else()
        _driftgate_add_word(flag)
        _driftgate_add_word(${argument})
      endif()
    endif()
  endwhile()
  if(awaited)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}(${target}): ${keyword} needs a value")
  elseif(NOT needed IN_LIST arg_given)
    message(FATAL_ERROR "${CMAKE_CURRENT_FUNCTION}(${target}): ${needed} is missing")
  endif()
  if(NOT "NAME" IN_LIST arg_given)
    foreach(word --name ${target})
      _driftgate_add_word(word)
    endforeach()
  endif()
  file(REMOVE "${folder}/words/${words}")

  add_custom_command(OUTPUT "${folder}/case.cpp" VERBATIM
    COMMAND driftgate::judge generate "${folder}/words"
    DEPENDS driftgate::judge "${CMAKE_CURRENT_LIST_FILE}" ${word_files} ${arg_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Writing the source of ${target}")
  if("NO_TORCH" IN_LIST arg_given)
    _driftgate_add_cases(${target} NO_TORCH SOURCES "${folder}/case.cpp")
  else()
    _driftgate_find_torch_for_caller()
    _driftgate_add_cases(${target} SOURCES "${folder}/case.cpp")
  endif()
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  if(arg_LINK)
    # A library of operators only registers them, so no symbol would keep it in.
    target_link_options(${target} PRIVATE LINKER:--no-as-needed)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${arg_LINK})
  endif()
endmacro()

# Leaves the variable's value in the next numbered file, which is touched only if it differs.
macro(_driftgate_add_word variable)
  set(word_file "${folder}/words/${words}")
  file(WRITE "${word_file}.new" "${${variable}}")
  file(COPY_FILE "${word_file}.new" "${word_file}" ONLY_IF_DIFFERENT)
  list(APPEND word_files "${word_file}")
  math(EXPR words "${words} + 1")
endmacro()

# A CUDA build of libtorch enables the CUDA language, whose variables must outlive the function.
macro(_driftgate_find_torch_for_caller)
  if(NOT TARGET torch)
    get_directory_property(variables_before VARIABLES)
    find_package(Torch REQUIRED)
    get_directory_property(variables VARIABLES)
    list(REMOVE_ITEM variables ${variables_before} variables_before)
    foreach(variable IN LISTS variables)
      set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
  endif()
endmacro()

# Without it, at::parallel_for quietly runs on one thread.
function(_driftgate_link_openmp target)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES OpenMP::OpenMP_CXX)
endfunction()

# The code that loads and feeds models, compiled once for a project, against its libtorch.
function(_driftgate_link_model_runner target)
  if(NOT TARGET driftgate_models)
    get_property(adapter_dir GLOBAL PROPERTY DRIFTGATE_ADAPTER_DIR)
    file(GLOB sources "${adapter_dir}/worker/torch/model/*.cpp")
    add_library(driftgate_models STATIC ${sources})
    target_include_directories(driftgate_models PUBLIC "${adapter_dir}")
    target_link_libraries(driftgate_models PRIVATE driftgate::worker torch)
    # libtorch's headers take most of the time, so they are read once.
    set_target_properties(driftgate_models PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
    target_compile_options(driftgate_models PRIVATE -O1)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES driftgate_models)
endfunction()

cmake_policy(POP)
