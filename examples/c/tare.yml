build: make -j2
budget: 1s # for timing each benchmark; the default is 5s
benchmarks:
  - suite: ./bench
