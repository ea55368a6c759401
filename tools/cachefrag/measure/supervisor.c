#include "cachefrag/measure/supervisor.h"

#include "cachefrag/measure/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN_STATUS = 127, KILL_ROUNDS = 50 };

/* A server that the command has just told to stop gets the first to do so. What is then asked to
 * stop gets the second. */
static const double seconds_to_finish = 0.5;
static const double seconds_to_obey = 2;
static const double seconds_per_kill_round = 0.1;

static _Noreturn void fail_to_run(int error_pipe, const char *what) {
  dprintf(error_pipe, "cannot %s: %s\n", what, strerror(errno));
  _exit(CANNOT_RUN_STATUS);
}

/* In a group of its own, a command's `kill 0` reaches only its own processes. */
static _Noreturn void become_shell(const struct cf_command *command, const int *pipes,
                                   const sigset_t *mask) {
  setpgid(0, 0);
  int nothing = open(_PATH_DEVNULL, O_RDONLY);
  if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
      dup2(pipes[CF_OUTPUT_PIPE], STDOUT_FILENO) < 0 ||
      dup2(pipes[CF_ERROR_PIPE], STDERR_FILENO) < 0)
    fail_to_run(pipes[CF_ERROR_PIPE], "redirect the command");
  if (nothing > STDERR_FILENO)
    close(nothing);
  if (command->directory && chdir(command->directory) != 0)
    fail_to_run(STDERR_FILENO, "enter the command's directory");
  sigprocmask(SIG_SETMASK, mask, NULL);
  execle(_PATH_BSHELL, "sh", "-c", "--", command->text, (char *)NULL,
         command->environment ? command->environment : environ);
  fail_to_run(STDERR_FILENO, "run " _PATH_BSHELL);
}

/* Returns false if it was told to stop first. */
static bool wait_for_shell(pid_t shell, int *wait_status) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  while (sigwaitinfo(&awaited, NULL) != SIGTERM) {
    int status = 0;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
      if (child == shell) {
        *wait_status = status;
        return true;
      }
  }
  return false;
}

/* Returns whether no child is left. */
static bool wait_for_all(double seconds) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (double end_seconds = cf_elapsed_seconds() + seconds;;) {
    pid_t child = waitpid(-1, NULL, WNOHANG);
    if (child < 0 || cf_elapsed_seconds() > end_seconds)
      return child < 0;
    if (child == 0)
      sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = 20000000});
  }
}

/* Whether the process is in this one's session or, as a daemon becomes, its child. */
static bool is_ours(pid_t process) {
  if (process <= 0 || process == getpid())
    return false;
  siginfo_t unused;
  return getsid(process) == getpid() ||
         waitid(P_PID, (id_t)process, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static void signal_all_of_ours(int signal_number) {
  DIR *processes = opendir("/proc");
  if (!processes)
    return;
  for (const struct dirent *entry; (entry = readdir(processes));) {
    pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
    if (is_ours(process))
      kill(process, signal_number);
  }
  closedir(processes);
}

/* Each round of killing makes the next generation our children. The rounds are bounded because a
 * process of another user, as under sudo, cannot be killed. */
static void end_what_is_left(void) {
  signal_all_of_ours(SIGTERM);
  double seconds = seconds_to_obey;
  for (int round = 0; round < KILL_ROUNDS && !wait_for_all(seconds); round++) {
    signal_all_of_ours(SIGKILL);
    seconds = seconds_per_kill_round;
  }
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static _Noreturn void supervise(const struct cf_command *command, const int *pipes,
                                const sigset_t *mask) {
  int counters[CF_MAX_EVENTS];
  uint32_t counter_count = command->events.count;
  for (uint32_t i = 0; i < counter_count; i++)
    counters[i] = cf_open_counter(command->events.items[i]);

  /* With vfork or posix_spawn, cachefrag's own peak of memory would count as the command's. */
  double start_seconds = cf_elapsed_seconds();
  pid_t shell = fork();
  if (shell < 0)
    fail_to_run(pipes[CF_ERROR_PIPE], "start a process");
  if (shell == 0)
    become_shell(command, pipes, mask);
  struct cf_exit result = {.wait_status = W_EXITCODE(0, SIGTERM)};
  bool has_ended = wait_for_shell(shell, &result.wait_status);
  result.costs[CF_WALL_SECONDS] = cf_elapsed_seconds() - start_seconds;
  if (!has_ended || !wait_for_all(seconds_to_finish))
    end_what_is_left();

  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  result.costs[CF_CPU_SECONDS] = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  result.costs[CF_PEAK_BYTES] = (double)usage.ru_maxrss * 1024;
  result.costs[CF_PAGE_FAULTS] = (double)(usage.ru_minflt + usage.ru_majflt);
  for (uint32_t i = 0; i < counter_count; i++)
    result.costs[CF_FIRST_EVENT + i] = cf_read_counter(counters[i]);
  _exit(write(pipes[CF_EXIT_PIPE], &result, sizeof result) != sizeof result);
}

static void close_all(const int *descriptors, int count) {
  int error = errno;
  for (int i = 0; i < count; i++)
    close(descriptors[i]);
  errno = error;
}

pid_t cf_start_supervisor(const struct cf_command *command, int pipes[CF_PIPE_COUNT]) {
  int write_ends[CF_PIPE_COUNT];
  int count = 0;
  for (int ends[2]; count < CF_PIPE_COUNT && pipe2(ends, O_CLOEXEC) == 0; count++) {
    pipes[count] = ends[0];
    write_ends[count] = ends[1];
  }
  sigset_t all;
  sigset_t mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &mask);
  pid_t parent = getpid();
  pid_t supervisor = count == CF_PIPE_COUNT ? fork() : -1;
  if (supervisor == 0) {
    close_all(pipes, count);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
      _exit(CANNOT_RUN_STATUS);
    supervise(command, write_ends, &mask);
  }
  close_all(write_ends, count);
  if (supervisor < 0)
    close_all(pipes, count);
  sigprocmask(SIG_SETMASK, &mask, NULL);
  return supervisor;
}
