// A thousand threads that are alive at once count exactly, at a few kilobytes each.
// RUN: %fresh && %cc -O2 -pthread %s -o host && %profiled ./host && %counts run.* | FileCheck %s
// CHECK: session.requests loads=0 stores=20000000;
#include "Inputs/host.h"

enum { THREAD_COUNT = 1000, MIB = 1024 };

static struct session {
  long requests;
} sessions[THREAD_COUNT];
static pthread_barrier_t barrier;

static void *serve(void *session) {
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  TOUCH(20000, *(struct session *)session, requests);
  pthread_barrier_wait(&barrier);
  return NULL;
}

int main(void) {
  pthread_barrier_init(&barrier, NULL, THREAD_COUNT + 1);
  for (int i = 0; i < THREAD_COUNT; i++)
    start_thread(serve, &sessions[i]);
  pthread_barrier_wait(&barrier);
  long idle_kib = status_kib("VmRSS:");
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  printf("%ld KiB\n", status_kib("VmRSS:") - idle_kib);
  REQUIRE(status_kib("VmRSS:") - idle_kib < 24L * MIB);
}
