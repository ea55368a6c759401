# SCALE threads at work on one struct type.
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
build() { "$CC" $CFLAGS -pthread "$INPUTS/threads.c" $LDFLAGS -o threads; }

workload() { $RUN ./threads "${SCALE:-1}"; }
