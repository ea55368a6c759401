/* The report at exit and on request; hook.h lists its steps. */
#include "analysis/analysis.h"
#include "cachefrag/cachefrag.h"
#include "collect/lifecycle/children.h"
#include "collect/lifecycle/lifecycle.h"
#include "collect/loader/copies.h"
#include "collect/sample/sample.h"
#include "collect/store/profile_file.h"
#include "collect/store/store.h"
#include "collect/system/cpu.h"
#include "collect/system/lock.h"
#include "collect/system/log.h"
#include "collect/system/settings.h"
#include "hook/fault_guard.h"
#include "hook/own_stack.h"
#include "profile/read/read.h"
#include "report/report.h"
#include "report/report_text.h"
#include "report/stacks/symbols.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Those that the rest of exit may cause, and those by which a user stops a process. */
#define SIGNALS_AFTER_EXIT_REPORT                                                                  \
  (CF_SYNCHRONOUS_SIGNALS | CF_SIGNAL_BIT(SIGFPE) | CF_SIGNAL_BIT(SIGILL) |                        \
   CF_SIGNAL_BIT(SIGABRT) | CF_SIGNAL_BIT(SIGPIPE) | CF_SIGNAL_BIT(SIGXFSZ) |                      \
   CF_SIGNAL_BIT(SIGINT) | CF_SIGNAL_BIT(SIGQUIT) | CF_SIGNAL_BIT(SIGTERM))

struct job {
  bool prints, is_at_exit;
  struct cf_arena arena;
  struct cf_text text;
  struct cf_symbolizer symbolizer;
  bool holds_lock, has_findings, is_out_of_memory;
  int fault_signal;
};

static const struct cf_suppressions *load_suppressions(struct cf_arena *arena) {
  if (!cf_options.suppressions[0])
    return NULL;
  struct cf_error error;
  const struct cf_suppressions *suppressions =
      cf_suppressions_load(arena, cf_options.suppressions, &error);
  if (!suppressions)
    CF_WARN(error.message, "; nothing is suppressed");
  return suppressions;
}

static struct cf_profile *read_own_profile(struct job *job) {
  size_t span_count;
  cf_lock();
  job->holds_lock = true;
  const struct cf_chunk_span *spans = cf_store_spans(&job->arena, &span_count);
  job->holds_lock = false;
  cf_unlock();

  struct cf_error error;
  struct cf_profile *profile = cf_profile_from_chunks(&job->arena, spans, span_count, &error);
  if (!profile)
    CF_WARN("no report: ", error.message);
  return profile;
}

static void make_report(struct job *job) {
  struct cf_profile *profile = read_own_profile(job);
  if (!profile)
    return;
  if (cf_options.verbosity > 0)
    CF_NOTE(cf_format(&job->arena, "analysing %u units, %u structs and %u bursts",
                      profile->unit_count, profile->struct_count, profile->burst_count));
  if (job->prints)
    job->symbolizer = cf_prepare_names(profile);
  const struct cf_suppressions *suppressions = load_suppressions(&job->arena);
  cf_suppress_pins(suppressions, profile);
  const struct cf_analysis *analysis =
      cf_analyse(&job->arena, profile, &(struct cf_analysis_options){0});
  if (analysis->struct_count == 0 && analysis->loose_finding_count == 0)
    return;
  const char *saved_path = cf_profile_file_path() + cf_profile_directory_bytes;
  const struct cf_report_options options = {
      .suppressions = suppressions,
      .max_structs = cf_options.top,
      .strip_path_prefix = cf_options.strip_path_prefix[0] ? cf_options.strip_path_prefix : NULL,
      .symbolizer = &job->symbolizer,
      .pid = (uint32_t)cf_process_owner(),
      .profile_paths = &saved_path,
      .profile_count = cf_store_is_saved(),
      .color = cf_wants_color(cf_options.color, cf_log_is_terminal()),
  };
  const struct cf_report *report = cf_report_make(&job->arena, analysis, &options);
  job->has_findings = (cf_options.exitcode_all ? report->finding_count : report->failing_count) > 0;
  /* A child that fails says why, however short it was. */
  if (job->prints || (job->has_findings && cf_options.report))
    cf_report_text(&job->text, report);
}

static void print_report(void *argument) {
  struct job *job = argument;
  jmp_buf on_exhaustion;
  job->arena.on_exhaustion = &on_exhaustion;
  job->text.arena = &job->arena;
  if (setjmp(on_exhaustion) != 0) {
    job->is_out_of_memory = true;
    return;
  }
  make_report(job);
  if (job->text.size_bytes > 0)
    cf_log_write(job->text.bytes, job->text.size_bytes);
}

static void clean_up(void *argument) {
  struct job *job = argument;
  if (job->is_out_of_memory)
    CF_WARN("no report: ", cf_error_text(ENOMEM));
  if (job->fault_signal)
    CF_WARN("no report: the analysis crashed with SIG", sigabbrev_np(job->fault_signal),
            ", which is a bug in cachefrag and not in the program");
  cf_symbolizer_stop(&job->symbolizer);
  cf_arena_release(&job->arena);
}

static void finish_profile(const struct job *job) {
  cf_lock();
  if (job->is_at_exit)
    cf_store_finish();
  cf_unlock();
}

static int run_unguarded(void (*function)(void *argument), void *argument) {
  function(argument);
  return 0;
}

static void run_job(void *argument) {
  struct job *job = argument;
  if (job->is_at_exit && cf_child_skips_report())
    job->prints = false;
  bool analyses = job->prints || cf_options.exitcode != 0;
  bool has_made_process = (analyses || cf_store_is_saved()) && cf_stacks_save();
  finish_profile(job);
  if (!analyses)
    return;
  bool opens_files = cf_options.profile[0] || cf_options.log_path[0] == '/';
  bool is_guarded = (opens_files && cf_has_no_seccomp_filter()) ||
                    (has_made_process && cf_guard_survives_trial());
  int (*run)(void (*)(void *), void *) = is_guarded ? cf_run_guarded : run_unguarded;
  job->fault_signal = run(print_report, job);
  if (job->holds_lock)
    cf_unlock();
  if (job->fault_signal || job->is_out_of_memory)
    job->has_findings = false;
  /* After a fault, what there is to free may be damaged too. */
  run(clean_up, job);
}

static void run_in_runtime(struct job *job) {
  struct cf_host_state host;
  if (!cf_enter_runtime(&host))
    return;
  cf_lock_reporting();
  cf_lock();
  if (job->is_at_exit) {
    /* Without the report, the process would have ended before a thread or a signal did more. */
    cf_stop_other_threads();
    host.signal_mask |= ~SIGNALS_AFTER_EXIT_REPORT;
  }
  cf_sampler_before_report();
  cf_unlock();
  if (!cf_run_on_own_stack(run_job, job)) {
    finish_profile(job);
    CF_WARN("no report: ", cf_error_text(ENOMEM));
  }
  /* At exit the profile must stay as it was reported, so sampling stays off. */
  if (!job->is_at_exit) {
    cf_lock();
    cf_sampler_after_report();
    cf_unlock();
  }
  cf_unlock_reporting();
  cf_leave_runtime(&host);
}

CF_ALIGNS_STACK void __cachefrag_report(void) {
  if (cf_leader)
    cf_leader->report();
  else if (cf_process_has_profile())
    run_in_runtime(&(struct job){.prints = true});
}

static void at_exit(int status, void *unused) {
  (void)status, (void)unused;
  if (!cf_process_has_profile())
    return;
  struct job job = {.prints = cf_options.report, .is_at_exit = true};
  bool may_analyse = cf_options.report || cf_options.exitcode != 0;
  /* exit is about to do this anyway. The report belongs after the program's own output, which is
   * then safe whatever becomes of the analysis. */
  if (may_analyse)
    cf_log_flush_streams();
  if (may_analyse || cf_store_is_saved())
    run_in_runtime(&job);
  /* glibc lets a handler call exit again: it runs the rest and flushes the streams. */
  if (job.has_findings && cf_options.exitcode != 0)
    exit((int)cf_options.exitcode);
}

/* Destructors all run from one exit handler. A handler that is added meanwhile runs next, after the
 * destructors of the program and of every library. */
__attribute__((destructor)) static void schedule_exit_report(void) {
  if (cf_process_is_started() && on_exit(at_exit, NULL) != 0)
    at_exit(0, NULL);
}
