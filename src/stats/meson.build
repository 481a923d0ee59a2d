core_sources += files(
  'critical.c',
  'shift.c',
  'summary.c',
)
