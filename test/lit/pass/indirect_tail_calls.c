// Tracing the arguments of a call through a pointer leaves a tail call a jump, in both bodies. As
// calls, these would overflow the thread's stack within one burst.
// RUN: %cc -O2 -pthread %s -o %t && env CACHEFRAG_OPTIONS=report=0:sampling_rate=10000 %t
#include <pthread.h>
#include <stddef.h>

struct machine {
  long steps_left;
  void (*volatile next)(struct machine *machine);
};

static void step(struct machine *machine) {
  if (--machine->steps_left > 0)
    machine->next(machine);
}

static void *run(void *machine) {
  step(machine);
  return NULL;
}

int main(void) {
  static struct machine machine = {3000000, step};
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 << 10);
  return pthread_create(&thread, &attributes, run, &machine) || pthread_join(thread, NULL) ||
         machine.steps_left != 0;
}
