data_dir = get_option('datadir')
version = meson.project_version()

install_data('tare.schema.json', install_dir: data_dir / 'tare')
install_data('../LICENSE', install_dir: data_dir / 'doc/tare')
install_subdir(meson.project_source_root() / 'docs', install_dir: data_dir / 'doc/tare',
  strip_directory: true)

custom_target(input: '../docs/configuration.md', output: 'tare.yml.5',
  command: [python, '-B', files('document_page.py'), version, '@INPUT@', '@OUTPUT@'],
  depend_files: 'roff.py', install: true, install_dir: get_option('mandir') / 'man5')

# The other manual pages and the completions are made from what the programs print for --help.
if not meson.can_run_host_binaries()
  subdir_done()
endif

help_commands = {'tare': [tare], 'tare-filecheck': [filecheck]}
foreach word : fs.read('../src/cli/subcommand.h').split()
  if word.startswith('SUBCOMMAND_')
    name = word.split('_')[1].strip(',;').to_lower()
    help_commands += {'tare-' + name: [tare, name]}
  endif
endforeach

help_texts = []
pages = []
foreach name, command : help_commands
  help_texts += custom_target(output: name + '.help', command: command + '--help', capture: true)
  pages += name + '.1'
endforeach

custom_target('manual', input: help_texts, output: pages,
  command: [python, '-B', files('command_pages.py'), version, '@OUTDIR@'],
  depend_files: ['help_text.py', 'roff.py'],
  install: true, install_dir: get_option('mandir') / 'man1')

foreach shell, place : {
  'bash': ['@0@', 'bash-completion/completions'],
  'zsh': ['_@0@', 'zsh/site-functions'],
  'fish': ['@0@.fish', 'fish/vendor_completions.d'],
}
  foreach program : ['tare', 'tare-filecheck']
    custom_target('@0@-@1@'.format(program, shell), input: help_texts,
      output: place[0].format(program),
      command: [python, '-B', files('completions.py'), shell, program, '@OUTPUT@'],
      depend_files: ['help_text.py', 'completion.bash'],
      install: true, install_dir: data_dir / place[1])
  endforeach
endforeach
