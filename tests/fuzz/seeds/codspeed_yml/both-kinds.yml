options:
  working-directory: bench
  warmup-time: 1s
benchmarks:
  - name: café
    exec: ./parse "a b.json"
    options:
      max-time: 500ms
  - entrypoint: cd js && node bench.js
