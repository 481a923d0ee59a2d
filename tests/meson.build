unit_tests = []
subdir('unit')
subdir('fuzz')
alias_target('tests', unit_tests)
