# Compares each pull request and each entry of a merge queue with its base, and each push with the
# commit before. It needs no secret and no write permission, so it works for forks: the verdict is
# the job's status, its annotations, its summary and an uploaded report.
name: Benchmarks

on:
  pull_request:
  merge_group:
  push:
    branches: [BRANCH_HERE]

permissions:
  contents: read

# A newer commit supersedes a pull request's run, but every push is compared.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number || github.run_id }}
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
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      # Install here whatever the build in tare.yml needs.
      - uses: SOURCE_HERE
        with:
          command: compare
          directory: DIRECTORY_HERE
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        with:
          name: tare-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/tare-results
          retention-days: 1
          overwrite: true

  merge:
    needs: measure
    if: ${{ always() }} # a required check that is skipped counts as passed
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the report shows the base's source too
          submodules: recursive
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: tare-shard-*
          path: ${{ runner.temp }}/tare-results
          merge-multiple: true
      - uses: SOURCE_HERE
        with:
          command: merge
          directory: DIRECTORY_HERE
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: tare-report
          path: ${{ runner.temp }}/tare-report
          overwrite: true
