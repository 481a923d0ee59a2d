fuzzers = []
foreach name : [
  'allocations', 'callgrind', 'check', 'client_results', 'codspeed_yml', 'config', 'conversation',
  'count_output', 'cpuprofile', 'executable', 'folded', 'format', 'harness_report', 'header',
  'jitdump', 'mapping', 'packed_profile', 'perf_data', 'perf_map', 'perf_script', 'pprof',
  'proc_text', 'recording', 'results', 'saved', 'source_map', 'symbols', 'walk',
]
  source = ['fuzz_' + name + '.c']
  if name in ['executable', 'proc_text']
    source += '../../runtime/counter/linux/' + name + '.c'
  elif name == 'walk'
    source += ['../../runtime/calls/printf.c', '../../runtime/calls/walk.c',
      '../../runtime/calls/walker.c']
  endif
  # Without libFuzzer they are only compiled, which keeps them sound and lets the linter see them.
  if get_option('fuzzers')
    fuzzers += executable('fuzz_' + name, source, dependencies: core,
      link_args: '-fsanitize=fuzzer', build_by_default: false)
  else
    fuzzers += static_library('fuzz_' + name, source, dependencies: core, build_by_default: false)
  endif
endforeach
alias_target('fuzzers', fuzzers)
