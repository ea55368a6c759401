// A fault in the report costs the host one warning, and not its status, output or profile. The host
// provokes it when the report first formats text.
// RUN: %fresh && %cc -O1 -pthread %s -o shared && %cc -O1 -pthread -static-libsan %s -o static
// RUN: for host in shared static; do \
// RUN:   for fault in SEGV:null BUS:bus FPE:divide ILL:trap ABRT:abort SEGV:overflow; do \
// RUN:     env CACHEFRAG_OPTIONS=profile=run:exitcode=3 ./$host ${fault#*:} > out 2> err; \
// RUN:     test $? = 7 && test "$(cat out file end)" = outputfilechecked && rm end && \
// RUN:     test $(wc -l < err) = 1 && \
// RUN:     grep "warning: no report: the analysis crashed with SIG${fault%%:*}," err && \
// RUN:     cachefrag report --format=json run | jq -e '.processes[0].exited and .bursts > 0 and \
// RUN:       .structs[0].fields[0].stores == 300000' || exit 1; \
// RUN:   done || exit 1; \
// RUN: done || exit 1
//
// Without sampling, the guard needs a profile and no seccomp filter. Else only the output is safe.
// RUN: env CACHEFRAG_OPTIONS=profile=run:sampling_rate=0 ./shared abort > out 2> err; \
// RUN:   test $? = 7 || ! grep -q 'Seccomp:.0' /proc/self/status
// RUN: ulimit -c 0; env CACHEFRAG_OPTIONS=sampling_rate=0 ./shared abort > out 2> err; \
// RUN:   test "$(cat out file)" = outputfile
//
// Memory that runs out in the middle of the report is no worse.
// RUN: env CACHEFRAG_OPTIONS=profile=run:verbosity=1 ./shared memory > out 2> err || test $? = 7
// RUN: grep 'warning: no report: Cannot allocate memory' err && test "$(cat out file)" = outputfile
// RUN: cachefrag report --format=json run | jq -e '.processes[0].exited'
//
// After a fault in cachefrag_report() the program goes on, and its exit report is whole.
// RUN: ./shared early 2> err || test $? = 7
// RUN: FileCheck %s --check-prefix=EARLY < err
// EARLY: warning: no report: the analysis crashed with SIGSEGV
// EARLY: SUMMARY: cachefrag:
//
// Another thread's fault, and a signal that was sent, still reach the host's handler.
// RUN: for case in other_thread sent; do \
// RUN:   ./shared $case 2> err; test $? = 7 && FileCheck %s --check-prefix=HOST < err || exit 1; \
// RUN: done || exit 1
// HOST-DAG: the host's handler ran
// HOST-DAG: SUMMARY: cachefrag:
#include "Inputs/host.h"

#include <cachefrag/cachefrag.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static struct item {
  long first, cold[30], last;
} items[4096];

static const char *mode;
static pid_t host_id;
static atomic_bool is_armed;
static volatile char *unreadable, *past_end_of_file;
static volatile int zero;
static sem_t may_fault, has_faulted;

static int is_mode(const char *name) { return strcmp(mode, name) == 0; }

/* NOLINTNEXTLINE(misc-no-recursion) */
static int recurse(const volatile char *caller) {
  volatile char frame[20000] = {*caller};
  return zero ? 0 : recurse(frame) + frame[0];
}

static void provoke(void) {
  if (is_mode("null") || is_mode("early"))
    *unreadable = 1;
  else if (is_mode("bus"))
    *past_end_of_file = 1;
  else if (is_mode("divide"))
    zero = host_id / zero;
  else if (is_mode("trap"))
    __builtin_trap();
  else if (is_mode("abort"))
    abort();
  else if (is_mode("overflow"))
    zero = recurse("");
  else if (is_mode("memory"))
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){0, 0}) == 0);
  else if (is_mode("sent"))
    raise(SIGSEGV);
  else if (is_mode("other_thread"))
    REQUIRE(sem_post(&may_fault) == 0 && sem_wait(&has_faulted) == 0);
}

static void provoke_once(void) {
  if (getpid() == host_id && atomic_exchange(&is_armed, 0))
    provoke();
}

static void on_segv(int number) {
  static const char text[] = "the host's handler ran\n";
  REQUIRE(number == SIGSEGV && write(STDERR_FILENO, text, sizeof text - 1) > 0);
  mprotect((void *)unreadable, 1, PROT_READ | PROT_WRITE);
}

static void *fault_on_request(void *unused) {
  sem_wait(&may_fault);
  *unreadable = 1;
  sem_post(&has_faulted);
  return unused;
}

/* The kernel's own words for every action, the signal stack, and the mask of the faults. */
typedef uint64_t signal_state[NSIG + 1][4];

static void read_signal_state(signal_state state) {
  memset(state, 0, sizeof(signal_state));
  for (int number = 1; number < NSIG; number++)
    syscall(SYS_rt_sigaction, number, NULL, state[number], sizeof(uint64_t));
  syscall(SYS_sigaltstack, NULL, state[NSIG]);
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, state[0], sizeof(uint64_t));
  state[0][0] &= 1U << (SIGSEGV - 1) | 1U << (SIGBUS - 1) | 1U << (SIGFPE - 1) |
                 1U << (SIGILL - 1) | 1U << (SIGABRT - 1);
}

static signal_state state_in_main;

static void check_at_end(int status, void *unused) {
  (void)status, (void)unused;
  signal_state state;
  read_signal_state(state);
  REQUIRE(memcmp(state, state_in_main, sizeof state) == 0);
  REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
  fputs("checked", fopen("end", "w"));
}
CALL_AFTER_REPORT(check_at_end);

int main(int argc, char **argv) {
  static char signal_stack[1 << 16];
  mode = argv[argc - 1];
  host_id = getpid();
  unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  past_end_of_file = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  signal(SIGSEGV, on_segv);
  if (is_mode("other_thread"))
    start_thread(fault_on_request, NULL);
  read_signal_state(state_in_main);

  fputs("output", stdout);
  fputs("file", fopen("file", "w"));
  uint64_t seed = 1;
  for (int i = 0; i < 300000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
  is_armed = 1;
  call_whenever_text_is_formatted(provoke_once);
  if (is_mode("early"))
    cachefrag_report();
  return 7;
}
