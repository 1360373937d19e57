# What scripts/lint runs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=22
  - clang-tools=22
  - clangxx=22
  - shellcheck=0.11
  - actionlint=1.7.12
  - benchmark=1.9.5  # Headers, for the benchmark beside it
  - pip
  - pip:
      - ruff~=0.17.8
