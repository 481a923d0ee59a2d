core_sources += files(
  'budget.c',
  'call_ranges.c',
  'method.c',
  'observation.c',
  'profiling.c',
  'repeat.c',
  'schedule.c',
  'timed.c',
  'track.c',
  'traits.c',
  'values.c',
  'worlds.c',
)
