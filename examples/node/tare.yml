# Run `npm install` once; both sides then share node_modules.
benchmarks:
  - suite: node bench.js
