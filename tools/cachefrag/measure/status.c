#include "cachefrag/measure/status.h"

#include "support/numbers.h"
#include "support/option_values.h"
#include "support/printable.h"
#include "support/text.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };

static volatile sig_atomic_t is_interrupted;

static struct {
  double start_seconds, limit_seconds;
  bool has_terminal;
  struct cf_arena step_arena;
  const char *step; /* null unless the terminal shows one */
  long shown_at_seconds;
} status;

static void note_interrupt(int signal_number) {
  (void)signal_number;
  is_interrupted = true;
}

/* Unlike SIG_IGN, a handler is not handed down to the commands. */
static void do_nothing(int signal_number) { (void)signal_number; }

static void catch_unless_ignored(int signal_number, void (*handler)(int)) {
  struct sigaction action;
  if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
    sigaction(signal_number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
              NULL);
}

void cf_start_work(void) {
  status.start_seconds += cf_elapsed_seconds();
  status.limit_seconds = INFINITY;
  status.has_terminal = isatty(STDERR_FILENO) && cf_terminal_takes_escapes();
  static const int requests_to_stop[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
  for (size_t i = 0; i < CF_LENGTH(requests_to_stop); i++)
    catch_unless_ignored(requests_to_stop[i], note_interrupt);
  catch_unless_ignored(SIGXFSZ, do_nothing);
  (void)signal(SIGCHLD, SIG_DFL); /* or children could not be waited for */
}

double cf_elapsed_seconds(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - status.start_seconds;
}

void cf_set_time_limit(double seconds) { status.limit_seconds = seconds; }

double cf_seconds_left(void) { return status.limit_seconds - cf_elapsed_seconds(); }

bool cf_is_interrupted(void) { return is_interrupted; }

bool cf_must_stop(void) { return is_interrupted || cf_seconds_left() <= 0; }

static const char *step_line(struct cf_arena *arena, const char *step) {
  long spent = (long)cf_elapsed_seconds();
  struct cf_text line = {.arena = arena};
  cf_text_printf(&line, "cachefrag: [%ld:%02ld", spent / 60, spent % 60);
  if (isfinite(status.limit_seconds)) {
    long left = lround(fmax(0, cf_seconds_left()));
    cf_text_printf(&line, ", at most %ld:%02ld left", left / 60, left % 60);
  }
  cf_text_printf(&line, "] %s", step);
  return cf_printable(arena, line.bytes);
}

/* A line that wraps could not be wiped. */
static void draw_step(void) {
  struct winsize size = {0};
  (void)ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  int columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
  struct cf_arena arena = {0};
  (void)fprintf(stderr, "\r%.*s\033[K", columns - 1, step_line(&arena, status.step));
  cf_arena_release(&arena);
  status.shown_at_seconds = (long)cf_elapsed_seconds();
}

void cf_begin_step(const char *format, ...) {
  cf_arena_release(&status.step_arena);
  struct cf_text step = {.arena = &status.step_arena};
  va_list arguments;
  va_start(arguments, format);
  cf_text_vprintf(&step, format, arguments);
  va_end(arguments);
  if (status.has_terminal) {
    status.step = step.bytes;
    draw_step();
  } else {
    (void)fprintf(stderr, "%s\n", step_line(step.arena, step.bytes));
  }
}

void cf_refresh_step(void) {
  if (status.step && (long)cf_elapsed_seconds() != status.shown_at_seconds)
    draw_step();
}

void cf_end_step(void) {
  if (status.step)
    (void)fputs("\r\033[K", stderr);
  status.step = NULL;
}

void cf_say(const char *format, ...) {
  struct cf_arena arena = {0};
  struct cf_text line = {.arena = &arena};
  va_list arguments;
  va_start(arguments, format);
  cf_text_vprintf(&line, format, arguments);
  va_end(arguments);
  (void)fprintf(stderr, "%s%s\n", status.step ? "\r\033[K" : "", cf_printable(&arena, line.bytes));
  cf_arena_release(&arena);
}
