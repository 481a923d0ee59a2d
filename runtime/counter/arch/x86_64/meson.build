counter_sources += files(
  'cpu.c',
  'decode.c',
  'describe.c',
  'emit.c',
  'emit_probe.c',
  'gate.S',
  'library.c',
  'patterns.c',
  'repeat.c',
  'string.c',
  'targets.c',
)
