# A generated program with 20,000 struct types, for the time that its report takes.
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
generate() { python3 "$INPUTS/generate.py" >many_structs.c; }

build() { "$CC" $CFLAGS -O0 -g0 many_structs.c $LDFLAGS -o many_structs; }

workload() { $RUN ./many_structs; }
