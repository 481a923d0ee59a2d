core_sources += files(
  'export.c',
  'git.c',
  'lfs.c',
  'revisions.c',
  'search.c',
  'snapshot.c',
  'untracked.c',
)
