core_sources += files(
  'git.c', 'search.c', 'snapshot.c', 'untracked.c',
)
