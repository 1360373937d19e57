# What scripts/bundle takes to an offline host. The libraries must load with that host's own C++
# runtime, so the versions are those that need no more than GCC 12's.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - catch2=3.5  # Later builds count on GCC 13 to initialise std::cout.
  - libsqlite=3.46  # Later builds need ICU, which alone is as large as the whole bundle may be.
  - fmt=12
  - cli11=2
  - nlohmann_json=3
  - valgrind
