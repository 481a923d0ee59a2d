core_sources += files(
  'node_inlining.c',
  'run.c',
  'trial.c',
)
