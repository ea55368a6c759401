/* The process between cachefrag and one command. It adopts whatever the command leaves behind, so
 * a server in the background is measured with it and never outlives it. That holds even if
 * cachefrag is killed. */
#ifndef CF_MEASURE_SUPERVISOR_H
#define CF_MEASURE_SUPERVISOR_H

#include "cachefrag/measure/counters.h"

#include <sys/types.h>

struct cf_command {
  const char *text;      /* for sh */
  const char *directory; /* null for the present one */
  char **environment;    /* null for cachefrag's own */
  struct cf_perf_events events;
};

enum cf_run_cost {
  CF_WALL_SECONDS,
  CF_CPU_SECONDS,
  CF_PEAK_BYTES, /* of the largest process; cf_run_command raises it to that of all together */
  CF_PAGE_FAULTS,
  CF_FIRST_EVENT, /* the command's events follow */
};
enum { CF_MAX_COSTS = CF_FIRST_EVENT + CF_MAX_EVENTS };

struct cf_exit {
  int wait_status;
  double costs[CF_MAX_COSTS];
};

/* The command's standard output and error, and one struct cf_exit once all its processes are gone.
 */
enum cf_pipe { CF_OUTPUT_PIPE, CF_ERROR_PIPE, CF_EXIT_PIPE, CF_PIPE_COUNT };

/* Starts the supervisor, and gives the pipes' ends for reading. SIGTERM makes it end the command
 * early. Returns -1 with errno if it cannot start. */
pid_t cf_start_supervisor(const struct cf_command *command, int pipes[CF_PIPE_COUNT]);

#endif
