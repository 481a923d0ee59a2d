core_sources += files(
  'address_space.c', 'build_id.c', 'demangle.c', 'dwarf_index.c', 'dwarf_names.c', 'elf_file.c',
  'jit_code.c', 'jit_files.c', 'jit_names.c', 'jitdump.c', 'kernel_symbols.c', 'keyed_array.c',
  'linkage.c', 'module.c', 'perf_map.c', 'plt.c', 'range_map.c', 'stack_builder.c',
  'symbol_table.c', 'unwind_table.c', 'unwinder.c',
)
