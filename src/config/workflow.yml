# Compares each pull request with its base. It needs no secret and no write permission, so it works
# for forks: the verdict is the job's status, its annotations, its summary and an uploaded report.
name: Benchmarks

on: pull_request

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  measure:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2] # add numbers to spread the suite over more machines
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      # Install here whatever the build in tare.yml needs.
      - uses: ACTION
        with:
          command: compare
          directory: DIRECTORY
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: tare-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/tare-results
          retention-days: 1
          overwrite: true

  merge:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: tare-shard-*
          path: ${{ runner.temp }}/tare-results
          merge-multiple: true
      - uses: ACTION
        with:
          command: merge
          directory: DIRECTORY
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tare-report
          path: ${{ runner.temp }}/tare-report
          overwrite: true
