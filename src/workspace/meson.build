core_sources += files(
  'dependencies.c',
  'environment.c',
  'foreign_code.c',
  'leftovers.c',
  'manifest.c',
  'python.c',
  'recipe.c',
  'service.c',
  'side.c',
  'stage.c',
  'tree.c',
  'workspace.c',
)
