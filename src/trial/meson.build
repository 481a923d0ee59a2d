core_sources += files(
  '../../runtime/launch/layout.c',
  'node_inlining.c',
  'run.c',
  'trial.c',
)
