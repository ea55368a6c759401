// Two threads' fields lie on different lines today. The main thread then uses them together in many
// objects, so that packing would save misses; the suggestion must not do it.
// RUN: %expect %s %t --levels=2
// flags: -pthread
// expect: no-finding job false-sharing
// expect: apart job sent received
// expect: saves job 0.333
#include "crew.h"

enum { JOB_COUNT = 4096 };

struct job {
  long sent;
  char name[56];
  long received;
  char notes[56];
  long weight;
  char history[56];
};

static struct job *jobs;

static void batch(int thread) {
  if (thread) {
    REPEAT(STEPS_PER_BATCH, jobs, jobs->sent++);
  } else {
    REPEAT(STEPS_PER_BATCH, jobs, jobs->received++);
  }
}

int main(void) {
  jobs = line_aligned(JOB_COUNT, sizeof *jobs);
  uint64_t state = 1;
  REPEAT(3000000, jobs, {
    struct job *job = &jobs[next_index(&state, JOB_COUNT)];
    job->weight += job->sent + job->received;
  });
  run_crew(2, batch);
}
