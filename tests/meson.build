unit_tests = []
subdir('unit')
alias_target('tests', unit_tests)
