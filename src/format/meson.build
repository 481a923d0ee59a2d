core_sources += files(
  'callgrind_parser.c', 'callgrind_read.c', 'callgrind_write.c', 'cpuprofile.c', 'folded.c',
  'format.c', 'gzip.c', 'packed_profile.c', 'perf_data.c', 'perf_event.c', 'perf_processes.c',
  'perf_queue.c', 'perf_recording.c', 'perf_script.c', 'perf_script_lines.c', 'perf_stacks.c',
  'pprof_pruning.c', 'pprof_read.c', 'pprof_write.c', 'refusals.c',
  'results/go_bench.c', 'results/google_benchmark.c', 'results/hyperfine.c',
  'results/pytest_benchmark.c', 'results/readers.c', 'results/results.c',
)
