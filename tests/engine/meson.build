executable('decoder', 'programs/decoder.c', '../../runtime/counter/arch/x86_64/describe.c',
  decode_table, c_args: quoted_includes, dependencies: zydis)
