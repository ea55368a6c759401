/* Work with a known number of accesses. */
#ifndef CF_TEST_WORK_H
#define CF_TEST_WORK_H

#include "case.h"

struct tally {
  long count;
};

__attribute__((noinline, unused)) static void work(long accesses) {
  static _Thread_local struct tally tally;
  REPEAT(accesses / 2, &tally, tally.count++);
}

#endif
