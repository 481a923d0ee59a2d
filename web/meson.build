# The page holds one script, so the modules are joined, each after those that it imports. That takes
# no Node, as long as no two modules declare the same name.
modules = files('format.js', 'dom.js', 'table.js', 'spread.js', 'frames.js', 'flame-canvas.js',
  'flame.js', 'functions.js', 'listing.js', 'profile.js', 'chooser.js', 'summary.js', 'benchmark.js',
  'overview.js', 'history-chart.js', 'history.js', 'main.js')
script = custom_target(input: modules, output: 'report.js', capture: true,
  command: ['sed', '-e', '/^import .*;$/d', '-e', '/^import /,/;$/d',
    '-e', 's/^export //', '@INPUT@'])
style = custom_target(input: files('page.css', 'tables.css', 'charts.css'), output: 'report.css',
  capture: true, command: ['cat', '@INPUT@'])

core_sources += custom_target(input: script, output: 'report_script.c', command: embed)
core_sources += custom_target(input: style, output: 'report_style.c', command: embed)
