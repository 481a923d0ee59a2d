support = static_library('support',
  'profile_fixtures.c',
  dependencies: core, build_by_default: false)

unit_tests = []
foreach name : [
  'address_ranges',
  'call_graph',
  'check',
  'codspeed_config',
  'config',
  'config_edit',
  'demangle',
  'functions',
  'history',
  'jit_code',
  'judge',
  'loop',
  'perf_data',
  'profile',
  'profile_formats',
  'repeat',
  'sampler',
  'schedules',
  'shell',
  'source_map',
  'stats',
  'suite_protocol',
  'text',
  'timing',
  'trace_constants',
  'watching',
]
  unit_tests += executable('test_' + name, 'test_' + name + '.c', dependencies: core,
    link_with: support, build_by_default: false)
endforeach
alias_target('tests', unit_tests)
