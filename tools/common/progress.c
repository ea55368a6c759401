#include "common/progress.h"

#include "support/option_values.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_DELAY_MS = 300, PROGRESS_PERIOD_MS = 100 };

/* There is one terminal, so there is one of these. */
static struct {
  int64_t next_ms;
  bool shown;
} progress;

static int64_t now_ms(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(void *activity, uint32_t done, uint32_t total) {
  if (!progress.next_ms)
    progress.next_ms = now_ms() + PROGRESS_DELAY_MS;
  if (now_ms() < progress.next_ms || total == 0)
    return;
  progress.next_ms = now_ms() + PROGRESS_PERIOD_MS;
  progress.shown = true;
  (void)fprintf(stderr, "\rcachefrag: %s, %u%%\033[K", (const char *)activity,
                (unsigned)(100ULL * done / total));
}

struct cf_reading_progress cf_start_progress(const char *activity) {
  if (!isatty(STDERR_FILENO) || !cf_terminal_takes_escapes())
    return (struct cf_reading_progress){0};
  show_progress((void *)activity, 0, 1);
  return (struct cf_reading_progress){show_progress, (void *)activity};
}

void cf_end_progress(void) {
  if (progress.shown)
    (void)fputs("\r\033[K", stderr);
  progress.shown = false;
}
