name: tare
description: Says whether a change made the code slower, by how much and in which function.

inputs:
  command:
    description: >-
      `compare` measures. Without a shard it also reports and gives the verdict; with one it only
      saves results in $RUNNER_TEMP/tare-results. `merge` reports on the shards found there.
      `record` measures this commit alone, and pushes its figures to the repository's history.
    default: compare
  base:
    description: >-
      The revision to compare with. By default, what a pull request or a merge queue's entry is
      merged into, or the commit before a push.
    default: ''
  shard:
    description: I/N, to measure only the Ith of N parts.
    default: ''
  directory:
    description: Where tare.yml is.
    default: .
  arguments:
    description: Further flags for `tare compare` or `tare run`, separated by spaces or newlines.
    default: ''
  comment:
    description: >-
      `true` keeps the report in one comment on the pull request. The job needs the permission
      `pull-requests: write`.
    default: 'false'
  token:
    description: For the comment. The step that builds and measures does not get it.
    default: ${{ github.token }}

outputs:
  report:
    description: The directory that holds report.html, report.json, report.md and the saved run.
    value: ${{ steps.tare.outputs.report }}

runs:
  using: composite
  steps:
    - name: Look for tare
      id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action-install" find'
    - name: Restore the build of tare
      id: restore
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.find.outputs.path }}
        key: ${{ steps.find.outputs.key }}
    - name: Install tare
      if: steps.find.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action-install" install'
    # Now, and not at the job's end, which a regression would keep it from reaching.
    - name: Save the build of tare
      if: steps.find.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.find.outputs.path }}
        key: ${{ steps.find.outputs.key }}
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
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.tare.outputs.markdown != '' }}
      shell: bash
      env:
        TARE_MARKDOWN: ${{ steps.tare.outputs.markdown }}
        TARE_DIRECTORY: ${{ inputs.directory }}
        TARE_TOKEN: ${{ inputs.token }}
      run: python3 -I "$GITHUB_ACTION_PATH/scripts/action-comment.py"
