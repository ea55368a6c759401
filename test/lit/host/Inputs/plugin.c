/* A library with a few hundred counters. NAME sets its struct's name. */
#include "case.h"

#ifndef NAME
#define NAME codec
#endif

static struct NAME {
  long frames, never;
} state;

#define TIMES_4(code) code code code code
#define MAYBE                                                                                      \
  if (*choice == __COUNTER__)                                                                      \
    state.never = 1;

void never_called(const volatile int *choice) { TIMES_4(TIMES_4(TIMES_4(TIMES_4(MAYBE)))) }

void decode(long times) { REPEAT(times, &state, state.frames = 1); }
