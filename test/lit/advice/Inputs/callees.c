/* The other unit of unseen_calls.c. */
#include <pthread.h>

static void *volatile kept;

void ignore(void *address) { (void)address; }

void keep(void *address) { kept = address; }

void lock_and_unlock(pthread_mutex_t *lock) {
  pthread_mutex_lock(lock);
  pthread_mutex_unlock(lock);
}
