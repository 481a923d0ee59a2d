build: [make, make install]
share: data
renamed: {a: b}
modes: [instructions, time]
thresholds: {time: 3%, values: {depth: 10%}}
x-slow: &slow {timeout: 2m, gate: false}
benchmarks:
  - <<: *slow
    name: sort/{size}
    run: ./sort "{size}" | cat
    shell: true
    matrix: {size: [1, 10]}
    env: {A: "{size}", B: }
  - suite: ./bench {port}
    service: {run: ./server, ready: ./ping}
