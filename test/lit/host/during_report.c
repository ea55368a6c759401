// The exit report gives the host no more time to run. A thread that wakes during it waits at its
// next access, and a timer's signal is not delivered. The first text that the report
// formats marks the moment. The same probe first runs in main, to show that it can see both happen.
// RUN: %fresh && %cc -O1 -pthread %s -o host && %profiled ./host 2> err && FileCheck %s < err
// RUN: %counts run.* | grep 'service.requests loads=0 stores=1001;'
// CHECK: main: the thread ran on, and the alarm rang
// CHECK-NEXT: report: the thread waits, and the alarm waits
// CHECK: SUMMARY: cachefrag:
// CHECK: end: 2 alarms
#include "Inputs/host.h"

#include <sched.h>
#include <stdatomic.h>

static struct service {
  long requests;
} service;
static sem_t is_ready, may_serve;
static atomic_int host_id, worker_id, begun, served, alarms;

__attribute__((noinline)) static void serve(void) { TOUCH(1, service, requests); }

static void *work(void *unused) {
  worker_id = gettid();
  for (int i = 0; i < 1000; i++)
    serve();
  sem_post(&is_ready);
  while (sem_wait(&may_serve) == 0) {
    begun++;
    serve();
    served++;
  }
  return unused;
}

static int worker_sleeps(void) {
  char text[512] = "";
  snprintf(text, sizeof text, "/proc/self/task/%d/stat", worker_id);
  int descriptor = open(text, O_RDONLY);
  REQUIRE(read(descriptor, text, sizeof text - 1) > 0 && close(descriptor) == 0);
  return strstr(text, ") S ") != NULL;
}

/* Between `begun` and `served`, only the runtime can put the worker to sleep. */
static void probe(const char *moment) {
  int served_before = served;
  int alarms_before = alarms;
  sem_post(&may_serve);
  while (begun == served_before || (served == served_before && !worker_sleeps()))
    sched_yield();
  raise(SIGALRM);
  raise(SIGRTMIN);
  dprintf(STDERR_FILENO, "%s: the thread %s, and the alarm %s\n", moment,
          served == served_before ? "waits" : "ran on", alarms == alarms_before ? "waits" : "rang");
}

static void probe_once(void) {
  static atomic_flag has_probed = ATOMIC_FLAG_INIT;
  if (getpid() == host_id && !atomic_flag_test_and_set(&has_probed))
    probe("report");
}

static void count_alarm(int number) { alarms += number == SIGALRM || number == SIGRTMIN; }

static void check_alarms(int status, void *unused) {
  (void)status, (void)unused;
  dprintf(STDERR_FILENO, "end: %d alarms\n", alarms);
}
CALL_AFTER_REPORT(check_alarms);

int main(void) {
  signal(SIGALRM, count_alarm);
  signal(SIGRTMIN, count_alarm);
  sem_init(&is_ready, 0, 0);
  sem_init(&may_serve, 0, 0);
  start_thread(work, NULL);
  sem_wait(&is_ready);
  probe("main");
  host_id = getpid();
  call_whenever_text_is_formatted(probe_once);
}
