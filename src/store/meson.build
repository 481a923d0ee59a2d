core_sources += files(
  'codec.c',
  'directory.c',
  'saved.c',
  'store.c',
)
