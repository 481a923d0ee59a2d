counter_sources += files(
  'block.c',
  'branch.c',
  'cache.c',
  'memory.c',
  'recover.c',
  'run.c',
  'snapshot.c',
  'sources.c',
  'tally.c',
  'translate.c',
  'watch.c',
  'windows.c',
)
