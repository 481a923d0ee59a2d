core_sources += files(
  'calibration.c', 'comparison_markdown.c', 'comparison_parts.c', 'comparison_text.c',
  'distribution.c', 'github.c', 'history_report.c', 'html.c', 'html_listing.c', 'html_metrics.c',
  'html_page.c', 'html_profile.c', 'html_sources.c', 'html_tree.c', 'latencies.c', 'notes.c',
  'phrases.c', 'profile_json.c', 'profile_tables.c', 'profile_view.c', 'results_json.c',
  'run_text.c', 'table.c',
)
