name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian 12 has the versions of the formatters and linters that the sources are held to.
    container:
      image: debian:12
      # ThreadSanitizer and the leak checker need personality() and ptrace().
      options: --security-opt seccomp=unconfined --cap-add SYS_PTRACE --shm-size 4g
    timeout-minutes: 40
    steps:
      - run: apt-get -qq update && apt-get -qq install --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: .ci/run
