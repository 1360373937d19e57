cmake_minimum_required(VERSION 4.4)
project(options CXX)

find_package(driftgate REQUIRED)
enable_testing()
option(CHECKED "Check every sum" OFF)
driftgate_add_cases(sums NO_TORCH SOURCES sums.cpp)
target_compile_definitions(sums PRIVATE $<$<BOOL:${CHECKED}>:CHECKED>)
