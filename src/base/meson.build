core_sources += files(
  'command.c', 'companion.c', 'copy.c', 'diagnostics.c', 'digest.c', 'error.c', 'files.c',
  'interrupt.c', 'json.c', 'orphans.c', 'process.c', 'spawn.c', 'text.c', 'units.c',
)
