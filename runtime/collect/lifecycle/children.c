#include "collect/lifecycle/children.h"

#include "collect/system/clock.h"
#include "collect/system/log.h"
#include "collect/system/settings.h"
#include "collect/system/system.h"

enum { ALWAYS_REPORTING_CHILDREN = 8, NS_PER_MS = 1000000 };

/* Shared by the first process and all its descendants. Null if every child reports, or none. */
static struct family {
  _Atomic uint64_t child_count;
  atomic_bool has_told_of_skipping;
} *family;

static bool is_later_child;

void cf_children_start(void) {
  if (cf_options.report && cf_options.child_report_ms)
    family = cf_map_memory_shared_with_children(sizeof *family);
}

void cf_children_add_self(void) {
  is_later_child = family && family->child_count++ >= ALWAYS_REPORTING_CHILDREN;
}

bool cf_child_skips_report(void) {
  if (!is_later_child || cf_process_cpu_times().exact_ns / NS_PER_MS >= cf_options.child_report_ms)
    return false;
  if (!atomic_exchange(&family->has_told_of_skipping, true))
    CF_NOTE("further short-lived children print no report; use profile= and `cachefrag report` "
            "to sum them up, or set child_report_ms=0");
  return true;
}
