bin_PROGRAMS = program
program_SOURCES = main.c
