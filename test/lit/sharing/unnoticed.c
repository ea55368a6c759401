// Unwinding and naming stacks start processes, of which the host must notice nothing.
// RUN: %cc -O2 -pthread %s -o %t && %t 2>&1 | FileCheck %s
#include "crew.h"

#include <cachefrag/cachefrag.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/wait.h>

struct pair {
  long left, right;
};

static struct pair *pair;

__attribute__((noinline)) static void bump(long *count) {
  REPEAT(STEPS_PER_BATCH, count, ++*count);
}

static void batch(int thread) {
  bump(thread ? &pair->left : &pair->right);
  KEEP(pair);
}

static void on_signal(int signal_number) { _Exit(signal_number); }

int main(void) {
  pair = line_aligned(1, sizeof *pair);
  run_crew(2, batch);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_signal}, NULL);
  pthread_atfork(abort, NULL, NULL);
  int descriptor = open("/dev/null", O_RDONLY);
  size_t heap_bytes = mallinfo2().uordblks;

  cachefrag_report();
  // CHECK: #1 batch

  heap_bytes = mallinfo2().uordblks - heap_bytes;
  descriptor = open("/dev/null", O_RDONLY) - descriptor;
  printf("heap +%zu, descriptor +%d, child %d, libunwind %d\n", heap_bytes, descriptor,
         waitpid(-1, NULL, __WALL | WNOHANG),
         dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD) != NULL);
  // CHECK: heap +0, descriptor +1, child -1, libunwind 0
}
