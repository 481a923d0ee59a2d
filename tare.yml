# tare's own readers, checker and engine. Run `scripts/build` once for the packages, and then
# `build/tare compare main`.
build:
  - meson setup build -Doptimization=2 -Dwerror=false
  - ninja -C build
  - mkdir -p build/inputs
  - python3 bench/workloads/big_pprof.py build/inputs/big.pb.gz
  - python3 bench/workloads/texts.py build/inputs
  - python3 bench/workloads/check.py build/inputs 10

directory: build/inputs

benchmarks:
  - name: read/{file}
    run: ../tare show {file}
    matrix: {file: [big.pb.gz, stacks.folded, callgrind.out, go.txt]}
    modes: [instructions, time, memory]

  - name: check/{kind}
    run: ../tare check {kind}.chk --input-file trace.txt
    matrix: {kind: [literal, regex, vars, notregex, dag]}

  # The engine cannot count itself, so these are timed.
  - name: engine/start
    run: ../tare run --store store --mode instructions -- true
    modes: [time]
  - name: engine/gzip
    run: ../tare run --store store --mode instructions -- gzip -k -f small.txt
    modes: [time]
  - name: engine/call-graph
    run: ../tare run --store store --mode instructions --profile cost.pb.gz -- ../tare show stacks.folded
    modes: [time]
