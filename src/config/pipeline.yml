# Compares each merge request with its base, and each push to the default branch with the commit
# before. The verdict is the job's status; the report is in its log and its artifacts.
tare:
  image: buildpack-deps:bookworm # any Debian or Ubuntu with git, or an image that has tare
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  timeout: 30m
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
    TARE_DIRECTORY: DIRECTORY_HERE
    TARE_URL: SOURCE_HERE # where to clone tare from, unless the image has it
  before_script:
    - |
      if ! command -v tare > /dev/null; then
        source=$(mktemp -d)
        git clone --quiet --depth 1 -- "${TARE_URL:?set it to the URL of the tare repository}" "$source"
        "$source/scripts/build"
        export PATH="$PATH:$source/build"
      fi
    - git rev-parse 2> /dev/null || git config --global --add safe.directory '*'
    # Install here whatever the build in tare.yml needs.
  script:
    - status=0; tare -C "$TARE_DIRECTORY" compare BASE --save "$PWD/report.tare" || status=$?
    - test ! -f report.tare || tare show report.tare --format html -o tare-report.html
    - exit "$status"
  artifacts:
    when: always
    expose_as: Benchmarks
    paths: [tare-report.html]
