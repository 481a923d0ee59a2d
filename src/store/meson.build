core_sources += files(
  'codec.c',
  'directory.c',
  'edits_codec.c',
  'saved.c',
  'sharing.c',
  'store.c',
)
