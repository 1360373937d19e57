# For scripts/lint: the labels that github.yml gives its own runners.
self-hosted-runner:
  labels: [gpu]
