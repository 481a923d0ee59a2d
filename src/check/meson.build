core_sources += files(
  'arithmetic.c', 'check.c', 'checker.c', 'directive.c', 'document.c', 'dump.c', 'findings.c',
  'flags.c', 'frontend.c', 'literal.c', 'match.c', 'messages.c', 'nearest.c', 'numeric.c',
  'options.c', 'pattern.c', 'plan.c', 'search.c', 'variables.c', 'words.c',
  'lint/escapes.c', 'lint/lint.c', 'lint/run_lines.c', 'lint/spelling.c', 'lint/tree.c',
  'regex/backtrack.c', 'regex/bracket.c', 'regex/code.c', 'regex/dfa.c', 'regex/nfa.c',
  'regex/regex.c', 'regex/syntax.c',
)
