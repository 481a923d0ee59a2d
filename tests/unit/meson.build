# Files not named test_* are shared by the tests.
support_sources = run_command('find', '.', '-name', '*.c', '-not', '-name', 'test_*', check: true).stdout().split()
support = support_sources.length() == 0 ? [] : static_library('support', support_sources,
  dependencies: core, build_by_default: false)
foreach source : run_command('find', '.', '-name', 'test_*.c', check: true).stdout().split()
  unit_tests += executable(fs.stem(source), source, dependencies: core, link_with: support,
    build_by_default: false)
endforeach
