counter_sources += files(
  'counts.c',
  'modules.c',
  'places.c',
  'prune.c',
  'questions.c',
  'returns.c',
  'stacks.c',
  'tree.c',
  'tree_output.c',
)
