cmake_minimum_required(VERSION 4.4)
project(snippets CXX)
find_package(driftgate REQUIRED)
enable_testing()

driftgate_add_snippet(divide NO_TORCH SETUP "int a = 7; int b = 2;" STMT "a / b" THREADS 1 2)
driftgate_add_snippet(text_perf NO_TORCH NAME text LABELS strings TEXT
  GLOBAL_SETUP [=[
#include <string>
static_assert(sizeof("[;\\ ${x} $<1:y> $(z) @w@") == 25);
]=]
  SETUP [[std::string text = "a;\\";]]
  STMT [[text.find(";\\")]] [=[text[0] + text[1]]=])
