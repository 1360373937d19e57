# All but libtorch, for those who bring their own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - valgrind
  - cmake>=3.25
  - ninja
  - ccache
  - libsqlite
  - fmt
  - cli11=2
  - nlohmann_json=3
  - catch2=3
