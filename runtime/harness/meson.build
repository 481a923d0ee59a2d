# Always optimised and never sanitized: its instructions are part of what users measure.
libtare = both_libraries('tare',
  'code_pages.c', 'driven.c', 'facts.c', 'frame.c', 'hooks.c', 'loop.c', 'main.c', 'registry.c',
  'standalone.c', 'start.c', 'values.c',
  include_directories: [public_includes, runtime_includes],
  # With no lazy binding, the dynamic linker never runs inside a measured region on its account.
  c_args: ['-fno-plt', '-fno-semantic-interposition'],
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libtare.map',
  link_depends: 'libtare.map',
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
  version: meson.project_version(),
  install: true)
libtare_static = libtare.get_static_lib()

install_headers(meson.project_source_root() / 'include/tare.h')
install_headers(meson.project_source_root() / 'include/instrument-hooks/core.h',
  subdir: 'instrument-hooks')

libtare_description = 'Benchmarks for C and C++, and the instrument_hooks API'
import('pkgconfig').generate(libtare, description: libtare_description,
  subdirs: ['.', 'instrument-hooks'])

include_from_library = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('libdir'),
  get_option('prefix') / get_option('includedir'), check: true).stdout().strip()
foreach name : ['tare-config.cmake', 'tare-config-version.cmake']
  configure_file(input: name + '.in', output: name,
    configuration: {'VERSION': meson.project_version(), 'INCLUDE_FROM_LIBRARY': include_from_library},
    install_dir: get_option('libdir') / 'cmake/tare')
endforeach

foreach name : ['tare.pc', 'tare-checkout.cmake']
  configure_file(input: name + '.in', output: name,
    configuration: {'DESCRIPTION': libtare_description, 'VERSION': meson.project_version(),
                    'SOURCE_ROOT': meson.project_source_root(),
                    'BUILD_ROOT': meson.project_build_root()})
endforeach
