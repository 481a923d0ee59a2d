fuzzers = []
foreach source : run_command('find', '.', '-name', 'fuzz_*.c', check: true).stdout().split()
  # Without libFuzzer they are only compiled, which keeps them sound and lets the linter see them.
  if get_option('fuzzers')
    fuzzers += executable(fs.stem(source), source, dependencies: core,
      link_args: '-fsanitize=fuzzer', build_by_default: false)
  else
    fuzzers += static_library(fs.stem(source), source, dependencies: core, build_by_default: false)
  endif
endforeach
alias_target('fuzzers', fuzzers)
