#include "support/isolated.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { POLL_INTERVAL_MS = 10, WAIT_FOR_KILL_SECONDS = 10, USUAL_DESCRIPTOR_LIMIT = 1024 };

struct mailbox {
  atomic_uint is_awaited, is_done;
  _Alignas(max_align_t) char result[];
};

static void leave_quietly(int signal_number) {
  (void)signal_number;
  syscall(SYS_exit_group, 1);
}

/* None of the host's handlers may run in the copy, and a crash must leave no core file. */
static void detach_from_host(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP};
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    sigaction(faults[i], &(struct sigaction){.sa_handler = leave_quietly}, NULL);
    sigdelset(&blocked, faults[i]);
  }
  sigprocmask(SIG_SETMASK, &blocked, NULL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (syscall(SYS_close_range, 0, UINT_MAX, 0) != 0)
    for (int descriptor = 0; descriptor < USUAL_DESCRIPTOR_LIMIT; descriptor++)
      syscall(SYS_close, descriptor);
}

/* The copy waits to be killed, so that tools such as Valgrind report on the host alone. */
static _Noreturn void run_copy(cf_isolated_work *work, const void *input, struct mailbox *mailbox) {
  detach_from_host();
  work(input, mailbox->result);
  mailbox->is_done = true;
  syscall(SYS_futex, &mailbox->is_done, FUTEX_WAKE, 1, NULL, NULL, 0);
  syscall(SYS_nanosleep, &(struct timespec){.tv_sec = WAIT_FOR_KILL_SECONDS}, NULL);
  for (;;)
    leave_quietly(0);
}

static struct mailbox *mailbox_of(void *result) {
  return (struct mailbox *)((char *)result - offsetof(struct mailbox, result));
}

struct cf_isolated cf_start_isolated(cf_isolated_work *work, const void *input,
                                     size_t result_bytes) {
  struct mailbox *mailbox = mmap(NULL, sizeof *mailbox + result_bytes, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mailbox == MAP_FAILED)
    return (struct cf_isolated){0};
  /* With no flags this is a fork whose end sends no signal. */
  struct cf_isolated copy = {mailbox->result, result_bytes, syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L)};
  if (copy.process_id == 0)
    run_copy(work, input, mailbox);
  if (copy.process_id < 0)
    cf_release_isolated(&copy);
  return copy;
}

void cf_await_caller(void *result) {
  struct mailbox *mailbox = mailbox_of(result);
  while (!mailbox->is_awaited)
    syscall(SYS_futex, &mailbox->is_awaited, FUTEX_WAIT, false, NULL, NULL, 0);
}

/* Raw calls, since the library's are cancellation points. */
bool cf_await_isolated(const struct cf_isolated *copy, uint32_t timeout_ms) {
  if (!copy->result)
    return false;
  struct mailbox *mailbox = mailbox_of(copy->result);
  mailbox->is_awaited = true;
  syscall(SYS_futex, &mailbox->is_awaited, FUTEX_WAKE, 1, NULL, NULL, 0);
  const struct timespec poll_interval = {.tv_nsec = POLL_INTERVAL_MS * 1000000L};
  /* The first look comes before any kill, since a host's thread may have reaped the copy. */
  for (uint32_t waited_ms = 0;
       syscall(SYS_wait4, copy->process_id, NULL, __WCLONE | WNOHANG, NULL) == 0;
       waited_ms += POLL_INTERVAL_MS) {
    if (mailbox->is_done || waited_ms >= timeout_ms) {
      syscall(SYS_kill, copy->process_id, SIGKILL);
      syscall(SYS_wait4, copy->process_id, NULL, __WCLONE, NULL);
      break;
    }
    syscall(SYS_futex, &mailbox->is_done, FUTEX_WAIT, false, &poll_interval, NULL, 0);
  }
  return mailbox->is_done;
}

void cf_release_isolated(struct cf_isolated *copy) {
  if (copy->result)
    munmap(mailbox_of(copy->result), sizeof(struct mailbox) + copy->result_bytes);
  *copy = (struct cf_isolated){0};
}

void *cf_run_isolated(struct cf_arena *arena, cf_isolated_work *work, const void *input,
                      size_t result_bytes, uint32_t timeout_ms) {
  void *result = cf_arena_array(arena, result_bytes, 1);
  struct cf_isolated copy = cf_start_isolated(work, input, result_bytes);
  result = cf_await_isolated(&copy, timeout_ms) ? memcpy(result, copy.result, result_bytes) : NULL;
  cf_release_isolated(&copy);
  return result;
}
