core_sources += files(
  'method.c',
  'pace.c',
  'paired.c',
  'track.c',
  'traits.c',
)
