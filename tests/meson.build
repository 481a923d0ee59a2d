subdir('unit')
subdir('fuzz')
if is_variable('decode_table')
  subdir('engine')
endif
