core_sources += files(
  'command.c', 'copy.c', 'diagnostics.c', 'error.c', 'files.c', 'interrupt.c', 'json.c',
  'orphans.c', 'process.c', 'spawn.c', 'text.c', 'units.c',
)
