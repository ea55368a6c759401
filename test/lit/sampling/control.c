// Bursts stand for no work from before a reset or during a pause, and go on after a report.
// RUN: %cc -O2 %s -o %t
// RUN: %sampled %t 2>/dev/null
// RUN: %bursts %t.profile 'near(accesses, 6e6)' 'bursts >= 15'
#include "Inputs/work.h"

#include <cachefrag/cachefrag.h>

int main(void) {
  work(100000000);
  cachefrag_reset();
  work(2000000);
  cachefrag_pause();
  work(50000000);
  cachefrag_resume();
  work(2000000);
  cachefrag_report();
  work(2000000);
}
