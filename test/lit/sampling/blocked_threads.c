// Threads that block for good, many of them in mid-burst, lose no work and do not hold up sampling.
// RUN: %cc -O2 -pthread %s -o %t
// RUN: %sampled %t
// RUN: %bursts %t.profile 'near(accesses, 300 * 1e5 + 1e8)' 'near(of_thread(0), 1e8)' 'threads > 9'
//
// They need no core, so they leave a higher precision in force.
// RUN: mv %t.profile %t.usual && %sampled:precision=8 %t
// RUN: %bursts %t.profile 'bursts > 3 * other("%t.usual").bursts' 'near(of_thread(0), 1e8)'
#include "Inputs/work.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static sem_t has_worked;

static void *work_and_block(void *unused) {
  work(100000);
  sem_post(&has_worked);
  pause();
  return unused;
}

int main(void) {
  sem_init(&has_worked, 0, 0);
  work(100); // makes this thread 0
  for (int i = 0; i < 300; i++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_and_block, NULL) != 0)
      return 1;
    sem_wait(&has_worked);
  }
  work(100000000);
}
