core_sources += files(
  'ci.c',
  'export.c',
  'git.c',
  'lfs.c',
  'links.c',
  'revisions.c',
  'search.c',
  'shared_ref.c',
  'snapshot.c',
  'untracked.c',
)
