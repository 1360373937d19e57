cmake_minimum_required(VERSION 4.4)
project(timing CXX)
set(CMAKE_CXX_STANDARD 20)
find_package(driftgate REQUIRED)
enable_testing()

# A harmless relink: unused code that moves all the rest, and an allocation that moves the heap.
set(PADDING 1 CACHE STRING "In bytes")
set_source_files_properties(padding.cpp PROPERTIES COMPILE_DEFINITIONS PADDING=${PADDING})

driftgate_add_cases(torch_perf SOURCES padding.cpp cases.cpp torch_bodies.cpp)
target_compile_definitions(torch_perf PRIVATE THREADED)
driftgate_add_cases(plain_perf NO_TORCH SOURCES padding.cpp cases.cpp plain_bodies.cpp)

find_package(benchmark REQUIRED)
foreach(kind torch plain)
  add_executable(${kind}_peer padding.cpp peer.cpp ${kind}_bodies.cpp)
  target_link_libraries(${kind}_peer PRIVATE benchmark::benchmark driftgate::headers)
endforeach()
target_link_libraries(torch_peer PRIVATE torch)

add_executable(hog hog.cpp)
