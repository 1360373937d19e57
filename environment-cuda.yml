# What compiles the cases and the GPU tests against a CUDA build of libtorch. It needs no GPU.
# driftgate itself comes prebuilt, as nvcc refuses GCC 16.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=13  # What GPU hosts have.
  - cuda-version=13.1  # Without a driver, every call of CUPTI 13.2 overflows the stack.
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - cuda-profiler-api
  - libcublas-dev
  - cmake=4.4
  - ninja
  - ccache
  - python=3.14  # For the wheel of requirements-cuda.txt.
