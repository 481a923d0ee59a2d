counter_sources += files(
  'directory.c',
  'host.c',
  'output.c',
  'world.c',
)
