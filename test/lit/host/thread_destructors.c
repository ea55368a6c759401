// Code that runs in every round of a thread's key destructors counts, even where it is the thread's
// first. Pausing afterwards must not store into the dead threads' stacks, which are unmapped.
// RUN: %fresh && %cc -O1 -fno-sanitize-cachefrag-sampling -pthread %s -o host
// RUN: %profiled ./host && %counts run.* | FileCheck %s
// CHECK: ending.body loads=0 stores=20000;
// CHECK: ending.last_round loads=0 stores=40000;
#include "Inputs/host.h"

#include <cachefrag/cachefrag.h>
#include <limits.h>
#include <sys/mman.h>

enum { STACK_BYTES = 1 << 20, CALLS = 1000 };

static struct ending {
  long body, last_round;
} ending;
static pthread_key_t key;
static char rounds[PTHREAD_DESTRUCTOR_ITERATIONS];

__attribute__((noinline)) static void touch_body(void) { TOUCH(1, ending, body); }
__attribute__((noinline)) static void touch_last_round(void) { TOUCH(1, ending, last_round); }

static void destroy(void *round) {
  if (round != &rounds[PTHREAD_DESTRUCTOR_ITERATIONS - 1])
    pthread_setspecific(key, (char *)round + 1);
  else
    for (int i = 0; i < CALLS; i++)
      touch_last_round();
}

static void *work(void *is_busy) {
  pthread_setspecific(key, rounds);
  for (int i = 0; is_busy && i < CALLS; i++)
    touch_body();
  return NULL;
}

int main(void) {
  pthread_key_create(&key, destroy);
  for (int i = 0; i < 40; i++) {
    void *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK_BYTES);
    REQUIRE(pthread_create(&thread, &attributes, work, i % 2 ? rounds : NULL) == 0);
    pthread_join(thread, NULL);
    REQUIRE(mprotect(stack, STACK_BYTES, PROT_NONE) == 0);
    cachefrag_pause();
    cachefrag_resume();
  }
}
