// A filter that kills for any system call but those in the manual's table is survived, with as many
// of its rows as the options call for. Filters that fail calls instead still leave the report.
// RUN: %fresh && %python %S/Inputs/listed_calls.py \
// RUN:   %root/docs/what-a-program-can-notice.md > listed_calls.h
// RUN: %cc -O1 -pthread -static-libsan -I. -DHAS_LISTED_CALLS %s -o host
// RUN: env CACHEFRAG_OPTIONS=sampling_rate=0:report=0 ./host only always
// RUN: env CACHEFRAG_OPTIONS=sampling_rate=0 ./host only always report 2>&1 | grep SUMMARY:
// RUN: env CACHEFRAG_OPTIONS=report=0 ./host only always sampling
// RUN: ./host only always report sampling stacks 2>&1 | grep SUMMARY:
// RUN: env CACHEFRAG_OPTIONS=sampling_rate=0:report=0:profile=run ./host only always profile
// RUN: %counts run | FileCheck %s
// RUN: env CACHEFRAG_OPTIONS=profile=run:log_path=log:suppressions=/dev/null \
// RUN:   ./host only always report sampling stacks profile files && grep SUMMARY: log.*
// RUN: %counts run | FileCheck %s
// CHECK: item.first loads=0 stores=600000;
//
// RUN: ./host fail processes 2>&1 | grep SUMMARY:
// RUN: ./host fail handlers 2>&1 | grep SUMMARY:
// RUN: ./host kill handlers 2>&1 | grep SUMMARY:
// RUN: env CACHEFRAG_OPTIONS=sampling_rate=0 ./host kill handlers 2>&1 | grep SUMMARY:
#include "Inputs/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static const struct {
  const char *row;
  long call;
} listed[] = {
#ifdef HAS_LISTED_CALLS
#include "listed_calls.h"
#endif
    {"always", SYS_exit_group}, /* the host's own */
};

static struct item {
  long first, cold[30], last;
} items[4096];

static struct sock_filter steps[256] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
static unsigned short step_count = 1;
static atomic_int turn;

static void add_rule(long call, uint32_t verdict) {
  steps[step_count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1);
  steps[step_count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, verdict);
}

/* Returns the verdict on all other calls. */
static uint32_t add_rules(char **words) {
  if (strcmp(words[0], "only") == 0) {
    while (*++words)
      for (size_t i = 0; i < sizeof listed / sizeof *listed; i++)
        if (strcmp(listed[i].row, *words) == 0)
          add_rule(listed[i].call, SECCOMP_RET_ALLOW);
    return SECCOMP_RET_KILL_PROCESS;
  }
  uint32_t verdict =
      strcmp(words[0], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM;
  const long handlers[] = {SYS_rt_sigaction, SYS_sigaltstack, 0};
  const long processes[] = {SYS_clone, SYS_clone3, SYS_process_vm_readv, SYS_getrusage, 0};
  for (const long *call = strcmp(words[1], "handlers") == 0 ? handlers : processes; *call; call++)
    add_rule(*call, verdict);
  return SECCOMP_RET_ALLOW;
}

static void await_turn(int number) {
  while (turn != number)
    continue;
}

__attribute__((noinline)) static void work(void) {
  uint64_t seed = 1;
  for (int i = 0; i < 300000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
}

/* It first calls the runtime under the filter, and makes no system call that is not listed. */
__attribute__((disable_sanitizer_instrumentation)) static void *help(void *unused) {
  turn = 1;
  while (turn != 2)
    continue;
  work();
  turn = 3;
  for (int word = 0; !unused;)
    syscall(SYS_futex, &word, 0, 0, NULL);
  return unused;
}

int main(int argc, char **argv) {
  REQUIRE(argc > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  start_thread(help, NULL);
  await_turn(1);
  uint32_t verdict = add_rules(argv + 1);
  steps[step_count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, verdict);
  REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  &(struct sock_fprog){step_count, steps}) == 0);
  turn = 2;
  work();
  await_turn(3);
}
