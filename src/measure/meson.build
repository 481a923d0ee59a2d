core_sources += files(
  'entry.c',
  'explain.c',
  'machine.c',
  'measure.c',
  'model.c',
  'modes.c',
  'pass.c',
  'revisions.c',
  'round.c',
  'selection.c',
  'service_trial.c',
  'stored.c',
)
