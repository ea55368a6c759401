#include "cachefrag/measure/counters.h"

#include "common/failure.h"
#include "support/numbers.h"
#include "support/text.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READ_MISSES = PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16 };

static const struct cf_perf_event known_events[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"l1-misses", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | READ_MISSES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"tlb-misses", PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | READ_MISSES},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
};
_Static_assert(CF_LENGTH(known_events) == CF_MAX_EVENTS, "there is room for each event once");

static size_t event_index(struct cf_arena *arena, const char *name) {
  struct cf_text names = {.arena = arena};
  for (size_t i = 0; i < CF_MAX_EVENTS; i++) {
    if (strcmp(name, known_events[i].name) == 0)
      return i;
    cf_text_printf(&names, "%s%s", i ? "," : "", known_events[i].name);
  }
  cf_fail("--events takes some of %s, not '%s'", names.bytes, name);
}

struct cf_perf_events cf_parse_events(struct cf_arena *arena, const char *names) {
  bool is_named[CF_MAX_EVENTS] = {0};
  for (char *rest = *names ? cf_arena_string(arena, names) : NULL; rest;)
    is_named[event_index(arena, strsep(&rest, ","))] = true;
  struct cf_perf_events events = {0};
  for (size_t i = 0; i < CF_MAX_EVENTS; i++)
    if (is_named[i])
      events.items[events.count++] = &known_events[i];
  return events;
}

int cf_open_counter(const struct cf_perf_event *event) {
  /* Counting in the kernel as well would take privileges. */
  struct perf_event_attr attributes = {.size = sizeof attributes,
                                       .type = event->type,
                                       .config = event->config,
                                       .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING,
                                       .disabled = 1,
                                       .enable_on_exec = 1,
                                       .inherit = 1,
                                       .exclude_kernel = 1,
                                       .exclude_hv = 1};
  return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

double cf_read_counter(int descriptor) {
  struct {
    uint64_t count, enabled_ns, running_ns;
  } value;
  if (descriptor < 0 || read(descriptor, &value, sizeof value) != sizeof value || !value.running_ns)
    return NAN;
  return (double)value.count * ((double)value.enabled_ns / (double)value.running_ns);
}

static const char *cause_of(int error) {
  switch (error) {
  case ENOENT:
  case ENODEV:
  case EINVAL:
  case EOPNOTSUPP:
    return "this machine has no such counters, as is usual for a virtual one";
  case EACCES:
  case EPERM:
    return "perf_event_open is forbidden, by kernel.perf_event_paranoid or by a container";
  case ENOSYS:
    return "this kernel has no perf_event_open";
  default:
    return strerror(error);
  }
}

const char *cf_drop_uncountable_events(struct cf_arena *arena, struct cf_perf_events *events) {
  struct cf_perf_events countable = {0};
  struct cf_text names = {.arena = arena};
  int error = 0;
  for (uint32_t i = 0; i < events->count; i++) {
    int descriptor = cf_open_counter(events->items[i]);
    if (descriptor >= 0) {
      close(descriptor);
      countable.items[countable.count++] = events->items[i];
    } else {
      error = errno;
      cf_text_printf(&names, "%s%s", names.bytes ? ", " : "", events->items[i]->name);
    }
  }
  *events = countable;
  return names.bytes ? cf_format(arena, "cannot count %s: %s", names.bytes, cause_of(error)) : NULL;
}
