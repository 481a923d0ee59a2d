filecheck = executable('tare-filecheck', 'main.c', dependencies: core, install: true)
