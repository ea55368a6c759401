lib_LTLIBRARIES = libpoints.la
libpoints_la_SOURCES = library.c
libpoints_la_LDFLAGS = -no-undefined -Wl,-z,defs
bin_PROGRAMS = program
program_SOURCES = main.c
program_LDADD = libpoints.la
