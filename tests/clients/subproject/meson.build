project('client', 'c')
executable('native', '../native.c', dependencies: dependency('clstream', fallback: 'clstream'))
