find_package(Torch REQUIRED)

driftgate_add_cases(driftgate_cases SOURCES operators.cpp training.cpp)
