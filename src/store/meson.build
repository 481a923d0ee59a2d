core_sources += files(
  'codec.c',
  'saved.c',
  'store.c',
)
