# All but libtorch, for those who bring their own.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=16.2
  - binutils
  - sysroot_linux-64=2.28  # The oldest C library that the built program runs with.
  - valgrind=3.27  # For the tests of the Callgrind path, which x86-64 does not use otherwise.
  - cmake=4.4
  - ninja
  - ccache
  - libsqlite=3.54=*_100  # The build without ICU.
  - fmt=12.2
  - cli11=2.7
  - nlohmann_json=3.12
  - xbyak=7.37
  - catch2=3.16
