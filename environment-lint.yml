# What scripts/lint runs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=22
  - clang-tools=22
  - clangxx=22
  - shellcheck
  - actionlint>=1.7.10  # Knows YAML anchors
  - ruff
  - benchmark  # Headers, for the benchmark beside it
