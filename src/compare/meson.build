core_sources += files(
  'acceptance.c',
  'calls.c',
  'comparison.c',
  'findings.c',
  'functions.c',
  'functions_columns.c',
  'functions_lines.c',
  'functions_matching.c',
  'history.c',
  'judge.c',
  'profile_runs.c',
)
