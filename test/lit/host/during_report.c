// The exit report gives the host no more time to run. A thread that wakes during it waits at its
// next access, and a timer's signal is not delivered. The program's own isatty, which the report
// calls, marks the moment.
// RUN: %fresh && %cc -O1 -pthread %s -o host && %profiled ./host 2>&1 | FileCheck %s
// RUN: %counts run.* | grep 'service.requests loads=0 stores=1000;'
// CHECK: the thread waits
// CHECK: SUMMARY: cachefrag:
#include "Inputs/host.h"

#include <stdatomic.h>

static struct service {
  long requests;
} service;
static sem_t is_ready, is_reporting;
static atomic_int served;

__attribute__((noinline)) static void serve(void) {
  TOUCH(1, service, requests);
  served++;
}

static void *work(void *unused) {
  for (int i = 0; i < 1000; i++)
    serve();
  sem_post(&is_ready);
  sem_wait(&is_reporting);
  serve();
  return unused;
}

int isatty(int descriptor) {
  sem_post(&is_reporting);
  raise(SIGALRM);
  usleep(100000);
  dprintf(descriptor, served == 1000 ? "the thread waits\n" : "the thread ran on\n");
  return 0;
}

int main(void) {
  sem_init(&is_ready, 0, 0);
  sem_init(&is_reporting, 0, 0);
  start_thread(work, NULL);
  sem_wait(&is_ready);
}
