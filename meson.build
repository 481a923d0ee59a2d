project('tare', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wformat=2', '-Wvla', '-Wmissing-prototypes',
  '-Wno-missing-field-initializers', language: 'c')
if cc.get_id() == 'clang' and cc.version().version_compare('<15')
  # It takes a variable that is only there to be cleaned up for an unused one.
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif

# Programs and libraries that tare starts or preloads; it finds them relative to itself.
companion_dir = get_option('libdir') / 'tare'
companions_from_programs = run_command('realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / companion_dir, check: true).stdout().strip()
public_includes = include_directories('include')
runtime_includes = include_directories('runtime')
python = find_program('python3')
fs = import('fs')

# custom_target(input: FILE, output: 'name.c', command: embed) defines the NUL-terminated
# `const char NAME[]` and `const size_t NAME_SIZE`, named after the output in capitals.
embed = [python, files('scripts/embed.py'), '@INPUT@', '@OUTPUT@']

threads = dependency('threads')
libm = cc.find_library('m')
glib = dependency('glib-2.0', version: '>=2.72', include_type: 'system')
libraries = [
  glib, libm, threads,
  dependency('jansson'),
  dependency('yaml-0.1'),
  dependency('zlib'),
  dependency('libzstd'),
  dependency('libdw'),
  dependency('libelf'),
  dependency('sqlite3'),
  dependency('libtommath'),
  cc.find_library('iberty'),
]

# It decodes x86 for the engine and for `tare annotate --asm`.
zydis = cc.find_library('Zydis', has_headers: ['Zydis/Zydis.h'], required: false)
has_zydis = (host_machine.cpu_family() == 'x86_64' and zydis.found()
  and cc.has_header_symbol('Zydis/Zydis.h', 'ZydisDecoderDecodeFull'))
if has_zydis
  libraries += declare_dependency(dependencies: zydis, compile_args: '-DHAVE_ZYDIS')
endif

if get_option('engine')
  subdir('runtime/counter')
endif
foreach part : ['harness', 'alloc', 'calls', 'launch', 'callgrind', 'stopwatch']
  subdir('runtime' / part)
endforeach
custom_target('libtare-copy', input: libtare_static, output: 'libtare.a',
  command: ['cp', '@INPUT@', '@OUTPUT@'], build_by_default: true)

core_sources = []
subdir('web')
foreach module : ['base', 'stats', 'model', 'git', 'check', 'config', 'symbol', 'compare', 'format',
                  'trace', 'store', 'workspace', 'schedule', 'trial', 'instrument', 'harness', 'measure',
                  'report', 'cli']
  subdir('src' / module)
endforeach

core_arguments = [
  '-DTARE_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
]
if get_option('fuzzers')
  core_arguments += '-fsanitize=fuzzer-no-link'
endif
core_includes = [include_directories('src'), runtime_includes, public_includes]
# Hidden, or a function of ours could stand in for a library's own of the same name.
core_library = static_library('tare-core', core_sources,
  gnu_symbol_visibility: 'hidden',
  c_args: core_arguments + ['-DTARE_COMPANION_DIR="@0@"'.format(companions_from_programs)],
  include_directories: core_includes, dependencies: libraries)
core = declare_dependency(link_with: core_library, compile_args: core_arguments,
  include_directories: core_includes, dependencies: libraries)

tare = executable('tare', cli_sources, dependencies: core, install: true)
filecheck = executable('tare-filecheck', 'src/check/program/main.c', dependencies: core,
  install: true)

subdir('packaging')
subdir('tests')
