# The CPU toolchain. The committed count baselines hold for the versions that are pinned here.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.14.1=cpu_mkl*
  - mkl=2026.1
  - onednn=3.13.4
  - llvm-openmp=23.1
  - libstdcxx=16.2
  - cxx-compiler
  - gxx=15.3
  - valgrind=3.27
  - cmake>=3.25
  - ninja
  - ccache
  - libsqlite
  - fmt
  - cli11=2
  - nlohmann_json=3
  - catch2=3
