#include "cachefrag/measure/run.h"

#include "cachefrag/measure/joint_memory.h"
#include "cachefrag/measure/status.h"
#include "support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MS = 20, READ_BYTES = 1 << 16, SHOWN_LINES = 30 };

/* Between two samples of memory lies this many times what one takes, so that the timing stays true.
 */
enum { PAUSE_PER_SAMPLE = 100 };

static const uint64_t fnv_basis = 0xcbf29ce484222325;
static const uint64_t fnv_prime = 0x100000001b3;

struct reader {
  struct cf_run *run;
  struct cf_capture *capture;
  double joint_bytes, next_sample_seconds;
  size_t word_bytes;
  struct pollfd pipes[CF_PIPE_COUNT];
};

static void keep_last_words(struct reader *reader, const char *bytes, size_t size_bytes) {
  char *words = reader->run->last_words;
  size_t new_bytes = CF_MIN(size_bytes, CF_LAST_WORDS_BYTES - 1);
  size_t old_bytes = CF_MIN(reader->word_bytes, CF_LAST_WORDS_BYTES - 1 - new_bytes);
  reader->run->has_earlier_words |= old_bytes + new_bytes < reader->word_bytes + size_bytes;
  memmove(words, words + reader->word_bytes - old_bytes, old_bytes);
  memcpy(words + old_bytes, bytes + size_bytes - new_bytes, new_bytes);
  reader->word_bytes = old_bytes + new_bytes;
  words[reader->word_bytes] = '\0';
}

static void close_pipe(struct pollfd *pipe) {
  if (pipe->fd >= 0)
    close(pipe->fd);
  pipe->fd = -1;
}

/* Returns whether there was anything to read. */
static bool read_output(struct reader *reader, enum cf_pipe which) {
  char bytes[READ_BYTES];
  struct pollfd *pipe = &reader->pipes[which];
  ssize_t size_bytes = pipe->fd < 0 ? 0 : read(pipe->fd, bytes, sizeof bytes);
  if (size_bytes == 0)
    close_pipe(pipe);
  if (size_bytes <= 0)
    return false;
  bool is_output = which == CF_OUTPUT_PIPE;
  reader->run->has_output |= is_output;
  for (ssize_t i = 0; is_output && i < size_bytes; i++)
    reader->run->checksum = (reader->run->checksum ^ (unsigned char)bytes[i]) * fnv_prime;
  if (reader->capture)
    cf_text_append(is_output ? &reader->capture->output : &reader->capture->errors, bytes,
                   (size_t)size_bytes);
  if (!is_output || !reader->capture)
    keep_last_words(reader, bytes, (size_t)size_bytes);
  return true;
}

static void sample_memory(struct reader *reader, pid_t supervisor) {
  double start_seconds = cf_elapsed_seconds();
  if (start_seconds < reader->next_sample_seconds)
    return;
  double start_cpu_seconds = (double)clock() / CLOCKS_PER_SEC;
  reader->joint_bytes = fmax(reader->joint_bytes, cf_joint_memory_bytes(supervisor));
  double cost_seconds = (double)clock() / CLOCKS_PER_SEC - start_cpu_seconds;
  /* At fixed times, a slower program would always be met with less of its memory filled. */
  double scatter = 0.5 + fmod(start_seconds * 1e6, 1000) / 1000;
  reader->next_sample_seconds = start_seconds + scatter * PAUSE_PER_SAMPLE * cost_seconds;
}

static void read_until_exit(struct reader *reader, pid_t supervisor, double end_seconds) {
  struct cf_run *run = reader->run;
  while (!reader->pipes[CF_EXIT_PIPE].revents) {
    if (run->ending == CF_SUCCEEDED && (cf_must_stop() || cf_elapsed_seconds() > end_seconds)) {
      run->ending = cf_must_stop() ? CF_CUT_SHORT : CF_HUNG;
      kill(supervisor, SIGTERM);
    }
    cf_refresh_step();
    sample_memory(reader, supervisor);
    if (poll(reader->pipes, CF_PIPE_COUNT, TICK_MS) <= 0)
      continue;
    for (enum cf_pipe which = CF_OUTPUT_PIPE; which <= CF_ERROR_PIPE; which++)
      if (reader->pipes[which].revents)
        read_output(reader, which);
  }
  /* The pipes may stay open, in a process that could not be ended. */
  for (enum cf_pipe which = CF_OUTPUT_PIPE; which <= CF_ERROR_PIPE; which++)
    while (read_output(reader, which))
      if (cf_must_stop())
        break;
}

void cf_run_command(const struct cf_command *command, double max_seconds,
                    struct cf_capture *capture, struct cf_run *run) {
  *run = (struct cf_run){.checksum = fnv_basis, .exit.wait_status = W_EXITCODE(127, 0)};
  if (cf_must_stop()) {
    run->ending = CF_CUT_SHORT;
    return;
  }
  int pipes[CF_PIPE_COUNT];
  pid_t supervisor = cf_start_supervisor(command, pipes);
  if (supervisor < 0) {
    (void)snprintf(run->last_words, sizeof run->last_words, "cannot start a process: %s",
                   strerror(errno));
    run->ending = CF_FAILED;
    return;
  }
  struct reader reader = {
      .run = run, .capture = capture, .next_sample_seconds = cf_elapsed_seconds() + TICK_MS / 1e3};
  for (int i = 0; i < CF_PIPE_COUNT; i++) {
    (void)fcntl(pipes[i], F_SETFL, O_NONBLOCK);
    reader.pipes[i] = (struct pollfd){.fd = pipes[i], .events = POLLIN};
  }
  read_until_exit(&reader, supervisor, cf_elapsed_seconds() + max_seconds);
  bool has_exit = read(pipes[CF_EXIT_PIPE], &run->exit, sizeof run->exit) == sizeof run->exit;
  run->exit.costs[CF_PEAK_BYTES] = fmax(run->exit.costs[CF_PEAK_BYTES], reader.joint_bytes);
  for (int i = 0; i < CF_PIPE_COUNT; i++)
    close_pipe(&reader.pipes[i]);
  waitpid(supervisor, NULL, 0);
  if (cf_must_stop())
    run->ending = CF_CUT_SHORT;
  else if (run->ending == CF_SUCCEEDED && (!has_exit || run->exit.wait_status != 0))
    run->ending = CF_FAILED;
}

const char *cf_ending_text(struct cf_arena *arena, const struct cf_run *run) {
  int status = run->exit.wait_status;
  if (run->ending == CF_HUNG)
    return cf_format(arena, "had not ended after %.0f seconds", run->exit.costs[CF_WALL_SECONDS]);
  if (WIFSIGNALED(status))
    return cf_format(arena, "was killed by signal %d (%s)", WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
  return cf_format(arena, "ended with status %d", WEXITSTATUS(status));
}

/* Without the tabs, colours and carriage returns that compilers print. */
static const char *plain_line(struct cf_arena *arena, const char *line) {
  struct cf_text plain = {.arena = arena};
  cf_text_append(&plain, "", 0);
  for (const char *next = line; *next; next++) {
    if (next[0] == '\033' && next[1] == '[') {
      next += 2 + strspn(next + 2, "0123456789;");
      if (!*next)
        break;
    } else if (*next != '\r') {
      cf_text_append(&plain, *next == '\t' ? " " : next, 1);
    }
  }
  return plain.bytes;
}

void cf_show_last_words(const struct cf_run *run) {
  struct cf_arena arena = {0};
  char **lines = NULL;
  size_t count = 0;
  for (char *rest = cf_arena_string(&arena, run->last_words); rest && *rest;)
    CF_APPEND(&arena, lines, count, strsep(&rest, "\n"));
  size_t first = count - CF_MIN(count, SHOWN_LINES);
  if (first > 0 || run->has_earlier_words)
    cf_say("  | ...");
  for (size_t i = first; i < count; i++)
    cf_say("  | %s", plain_line(&arena, lines[i]));
  cf_arena_release(&arena);
}

void cf_show_failure(const char *command, const struct cf_run *run) {
  struct cf_arena arena = {0};
  cf_say("cachefrag: `%s` %s", command, cf_ending_text(&arena, run));
  cf_show_last_words(run);
  cf_arena_release(&arena);
}
