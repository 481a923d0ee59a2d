cli_sources = files(
  'arguments.c', 'bisect.c', 'calibrate.c', 'check.c', 'compare.c', 'convert.c', 'diff.c',
  'doctor.c', 'gc.c', 'import.c', 'init.c', 'invocation.c', 'invocation_measure.c', 'list.c',
  'log.c', 'main.c', 'merge.c', 'output.c', 'profile_choice.c', 'project.c', 'run.c', 'show.c',
  'source.c', 'terminal.c', 'trace.c',
)
