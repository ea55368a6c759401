// The report is printed under filters that fail the collector's rarer calls, or the fault guard's.
// Without sampling it needs no new process, and with report=0 no signal handler.
// RUN: %fresh && %cc -O1 -static-libsan %s -o host
// RUN: ./host fail processes 2>&1 | grep SUMMARY:
// RUN: ./host fail handlers 2>&1 | grep SUMMARY:
// RUN: env CACHEFRAG_OPTIONS=sampling_rate=0 ./host kill processes 2>&1 | grep SUMMARY:
// RUN: env CACHEFRAG_OPTIONS=report=0:profile=run ./host kill handlers
// RUN: %counts run | grep 'item.first loads=0 stores=300000;'
#include "Inputs/host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static struct item {
  long first, cold[30], last;
} items[4096];

static void forbid(long call, uint32_t verdict) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, verdict),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) == 0);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  uint32_t verdict =
      strcmp(argv[1], "kill") == 0 ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM;
  if (strcmp(argv[2], "handlers") == 0) {
    forbid(SYS_rt_sigaction, verdict);
    forbid(SYS_sigaltstack, verdict);
  } else {
    const long calls[] = {SYS_clone, SYS_clone3, SYS_execve, SYS_process_vm_readv, SYS_getrusage};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
      forbid(calls[i], verdict);
  }
  uint64_t seed = 1;
  for (int i = 0; i < 300000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
}
