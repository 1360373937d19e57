# The CUDA toolchain. It builds without a GPU.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cuda130*
  - cuda-version=13.1  # Without a driver, every call of CUPTI 13.2 overflows the stack.
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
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
