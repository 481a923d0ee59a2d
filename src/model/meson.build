core_sources += files(
  'call_graph.c', 'clone_names.c', 'id_groups.c', 'id_index.c', 'metric.c', 'mode.c', 'profile.c',
  'profile_analysis.c', 'profile_copier.c', 'profile_edit.c', 'profile_estimate.c',
  'profile_skip.c', 'record.c', 'run.c', 'spec.c',
)
