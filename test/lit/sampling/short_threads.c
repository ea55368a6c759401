// Most of these threads end without a burst, and their work goes to others like them.
// RUN: %cc -O2 -pthread %s -o %t
// RUN: %sampled %t 2000 && %bursts %t.profile 'near(accesses, 2e6)' 'near(of_thread(0), 1e6)'
// RUN: %sampled %t 40000 && %bursts %t.profile 'near(accesses, 4e7)' 'near(of_thread(0), 2e7)'
// RUN: %sampled %t 200000 && %bursts %t.profile 'near(accesses, 2e8)' 'near(of_thread(0), 1e8)'
#include "Inputs/work.h"

#include <pthread.h>

static void *work_briefly(void *accesses) {
  work(*(long *)accesses);
  return NULL;
}

int main(int argc, char **argv) {
  long accesses = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  for (int i = 0; i < 500; i++) {
    pthread_t thread;
    work(accesses);
    if (pthread_create(&thread, NULL, work_briefly, &accesses) != 0)
      return 1;
    pthread_join(thread, NULL);
  }
}
