# Each week: every test, and the install tests on both ends of the range of pip and uv that we support.
# We lean on their insides, so a new release of either can break us without a change here.
name: Weekly

on:
  schedule:
    - cron: "43 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: everything, argument: --all, pip: "", uv: "" }
          - { name: oldest installers, argument: --installers, pip: "22.0.2", uv: "0.9.8" }
          - { name: newest installers, argument: --installers, pip: latest, uv: latest }
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # ThreadSanitizer runs under `setarch -R`, which Docker's usual filter of system calls refuses.
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 180
    env:
      RTS_TEST_PIP: ${{ matrix.pip }}
      RTS_TEST_UV: ${{ matrix.uv }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
      - run: scripts/test ${{ matrix.argument }}
