cmake_minimum_required(VERSION 4.4)
project(plain CXX)

find_package(driftgate REQUIRED)
enable_testing()
driftgate_add_cases(names NO_TORCH SOURCES names.cpp)
add_subdirectory(nested)
add_test(NAME unrelated COMMAND true)
