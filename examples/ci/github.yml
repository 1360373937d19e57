# Copy this to .github/workflows/. It expects ci/install.sh, a script of yours that installs the
# compiler, CMake, libtorch and driftgate. docs/ci.md explains it.
name: driftgate

on:
  pull_request:  # Never pull_request_target, which would run a fork's code with this repository's rights.
  push:
    branches: [main]
  workflow_dispatch:  # Measures new baselines, and gates nothing.

permissions:
  contents: read

env:
  CMAKE_BUILD_TYPE: Release
  # What the times are paired with: the merge base, or on main the commit before the push.
  BASE: ${{ github.event.pull_request.base.sha || github.event.before }}

jobs:
  gate:
    if: github.event_name != 'workflow_dispatch'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      DRIFTGATE_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      DRIFTGATE_DB: driftgate-cpu-${{ matrix.shard }}/history.db
      RESULTS: driftgate-cpu-${{ matrix.shard }}
      LABEL: ^driftgate$
    steps: &gate
      - &checkout
        uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          filter: blob:none  # Leaves the data branch's files where they are.
      - &install
        name: Install the toolchain
        run: |
          ci/install.sh
      - &build
        name: Build
        run: |
          cmake -S . -B build
          cmake --build build --parallel "$(nproc)"
      - name: Build the merge base
        run: |
          base=$RUNNER_TEMP/base
          if commit=$(git merge-base "$BASE" HEAD) &&
            git worktree add --force --detach "$base" "$commit" &&
            cmake -S "$base" -B "$base/build" &&
            cmake --build "$base/build" --parallel "$(nproc)" &&
            driftgate run --list --build "$base/build" >/dev/null; then
            echo "DRIFTGATE_AGAINST=$base/build" >>"$GITHUB_ENV"
          else
            echo "::warning::The merge base has no cases that build, so the stored baselines decide."
          fi
      - name: Gate
        run: |
          ctest --test-dir build -L "$LABEL" --output-on-failure --no-tests=error
      - name: Look for vanished cases, which no shard can see
        run: |
          driftgate baseline prune --build build --check
      - &upload
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ env.RESULTS }}
          path: ${{ env.DRIFTGATE_DB }}
          overwrite: true

  gate-gpu:
    # Not for forks. A fork can edit this line, so also set the rule that docs/ci.md describes.
    if: >-
      github.event_name == 'push' ||
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    env:
      DRIFTGATE_REQUIRE: cuda
      DRIFTGATE_DB: driftgate-gpu/history.db
      RESULTS: driftgate-gpu
      LABEL: ^gpu$
    steps: *gate

  refresh:
    if: github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        include:
          # Hosted runners come with any CPU, so they record counts alone.
          - {name: cpu, runner: ubuntu-latest, label: ^driftgate$, metrics: "instructions,first_call_instructions,syscalls,allocations,allocated_bytes,counter.*"}
          - {name: gpu, runner: [self-hosted, gpu], label: ^gpu$, metrics: ""}
    runs-on: ${{ matrix.runner }}
    env:
      DRIFTGATE_METRICS: ${{ matrix.metrics }}
      DRIFTGATE_DB: driftgate-${{ matrix.name }}/history.db
      RESULTS: driftgate-${{ matrix.name }}
      LABEL: ${{ matrix.label }}
    steps:
      - *checkout
      - *install
      - *build
      - name: Measure
        run: |
          driftgate baseline refresh --build build -L "$LABEL" --replace-toolchain
          cat >>"$GITHUB_STEP_SUMMARY" <<END
          To adopt these figures, in a checkout of this commit:

              gh run download $GITHUB_RUN_ID
              driftgate baseline accept $DRIFTGATE_DB --replace-toolchain
          END
      - *upload

  # The only job that may write. It has no concurrency group, which would drop waiting jobs and their
  # results: a push that loses a race tries again.
  history:
    if: ${{ !cancelled() && github.event_name == 'push' }}
    needs: [gate, gate-gpu]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          filter: blob:none  # So that appending downloads none of the earlier results.
      - *install
      - uses: actions/download-artifact@v5
        with:
          pattern: driftgate-*
          path: results
      - name: Append the results to the data branch
        run: |
          driftgate history push results
