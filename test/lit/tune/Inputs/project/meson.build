project('program', 'c')
test('program', executable('program', 'main.c'))
