# Copy this to .gitlab-ci.yml. It expects ci/install.sh, a script of yours that installs the
# compiler, CMake, libtorch and driftgate. docs/ci.md explains it.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_PIPELINE_SOURCE == "web"  # Measures new baselines, and gates nothing.

stages: [measure, store]

variables:
  CMAKE_BUILD_TYPE: Release
  GIT_DEPTH: "0"

.measure:
  stage: measure
  before_script:
    - |
      ci/install.sh
      cmake -S . -B build
      cmake --build build --parallel "$(nproc)"
  artifacts:
    when: always
    paths: [results/*.db]

.gate:
  extends: .measure
  script:
    # What the times are paired with: the merge base, or on the main branch the commit before the push.
    - |
      before=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}}
      base=$(mktemp -d)
      trap 'rm -rf "$base"' EXIT
      if commit=$(git merge-base "$before" HEAD) &&
        git worktree add --force --detach "$base" "$commit" &&
        cmake -S "$base" -B "$base/build" &&
        cmake --build "$base/build" --parallel "$(nproc)" &&
        driftgate run --list --build "$base/build" >/dev/null; then
        export DRIFTGATE_AGAINST=$base/build
      else
        echo "The merge base has no cases that build, so the stored baselines decide."
      fi
    - |
      ctest --test-dir build -L "$LABEL" --output-on-failure --no-tests=error
    # No shard can see a vanished case.
    - |
      driftgate baseline prune --build build --check

gate:
  extends: .gate
  parallel: 4
  rules:
    - if: $CI_PIPELINE_SOURCE != "web"
  variables:
    DRIFTGATE_SHARD: $CI_NODE_INDEX/$CI_NODE_TOTAL
    DRIFTGATE_DB: results/cpu-$CI_NODE_INDEX.db
    LABEL: ^driftgate$$

gate-gpu:
  extends: .gate
  tags: [gpu]
  rules:
    # Not for forks. A fork can edit these lines, so also mind what docs/ci.md says of runners.
    - if: $CI_MERGE_REQUEST_ID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID != $CI_MERGE_REQUEST_PROJECT_ID
      when: never
    - if: $CI_PIPELINE_SOURCE != "web"
  variables:
    DRIFTGATE_REQUIRE: cuda
    DRIFTGATE_DB: results/gpu.db
    LABEL: ^gpu$$

.refresh:
  extends: .measure
  rules:
    - if: $CI_PIPELINE_SOURCE == "web"
  script:
    - |
      driftgate baseline refresh --build build -L "$LABEL" --replace-toolchain
      echo "To adopt these figures, unpack this job's artifacts in a checkout of this commit, and run:"
      echo "  driftgate baseline accept $DRIFTGATE_DB --replace-toolchain"

refresh:
  extends: .refresh
  variables:
    # Shared runners come with any CPU, so they record counts alone.
    DRIFTGATE_METRICS: instructions,first_call_instructions,syscalls,allocations,allocated_bytes,counter.*
    DRIFTGATE_DB: results/cpu.db
    LABEL: ^driftgate$$

refresh-gpu:
  extends: .refresh
  tags: [gpu]
  variables:
    DRIFTGATE_DB: results/gpu.db
    LABEL: ^gpu$$

# The only job that may write. HISTORY_TOKEN is a protected variable of the environment `history`.
history:
  stage: store
  environment: history
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE == "push"
      when: always
  script:
    - |
      ci/install.sh
      # Through the environment, so that the token is in no file and no command line.
      export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=credential.helper GIT_CONFIG_VALUE_0=
      export GIT_CONFIG_KEY_1=credential.helper
      export GIT_CONFIG_VALUE_1='!f() { echo username=history; echo "password=$HISTORY_TOKEN"; }; f'
      # A clone without files, so that appending downloads none of the earlier results.
      git clone --quiet --filter=blob:none --no-checkout "$CI_PROJECT_URL.git" history-clone
      cd history-clone
      driftgate history push ../results
