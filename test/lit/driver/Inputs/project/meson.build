project('points', 'c', default_options: ['werror=true'])
points = shared_library('points', 'library.c', install: true)
executable('program', 'main.c', link_with: points, install: true)
