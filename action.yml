name: tare
description: Says whether a change made the code slower, by how much and in which function.

inputs:
  command:
    description: >-
      `compare` measures. Without a shard it also reports and gives the verdict; with one it only
      saves results in $RUNNER_TEMP/tare-results. `merge` reports on the shards found there.
    default: compare
  base:
    description: The revision to compare with. By default, what the pull request is merged into.
    default: ''
  shard:
    description: I/N, to measure only the Ith of N parts.
    default: ''
  directory:
    description: Where tare.yml is.
    default: .
  arguments:
    description: Further flags for `tare compare`, separated by spaces or newlines.
    default: ''

outputs:
  report:
    description: The directory that holds report.html, report.json and the saved run.
    value: ${{ steps.tare.outputs.report }}

runs:
  using: composite
  steps:
    - name: Build tare
      shell: bash
      run: command -v tare >/dev/null || "$GITHUB_ACTION_PATH/scripts/build"
    - name: Run tare
      id: tare
      shell: bash
      working-directory: ${{ inputs.directory }}
      # Inputs reach the script as variables, so nothing in them is ever run as shell code.
      env:
        TARE_COMMAND: ${{ inputs.command }}
        TARE_BASE: ${{ inputs.base }}
        TARE_SHARD: ${{ inputs.shard }}
        TARE_ARGUMENTS: ${{ inputs.arguments }}
      run: PATH="$PATH:$GITHUB_ACTION_PATH/build" "$GITHUB_ACTION_PATH/scripts/action"
