/* The numbers by which `tune` shares out its time, with their reasons. */
#ifndef CF_TUNE_THRESHOLDS_H
#define CF_TUNE_THRESHOLDS_H

/* Without a time limit from the user, it is the longer of these: enough for a handful of changes.
 */
#define CF_DEFAULT_LIMIT_SECONDS (15.0 * 60)
enum { CF_DEFAULT_LIMIT_BUILDS = 10, CF_DEFAULT_LIMIT_RUNS = 240 };

/* Each change that is tried alone is another chance to keep one by luck, and those far down the
 * list are worth little. They are tried together, and a larger group would nearly always break. */
enum { CF_MAX_SINGLE_TRIALS = 12, CF_MAX_GROUP_SIZE = 24 };

/* Fewer changes are tried, rather than each with fewer pairs than the first. A change that the
 * second does not decide is too small to spend more on. */
enum { CF_WANTED_TRIAL_PAIRS = 21, CF_MAX_TRIAL_PAIRS = 120 };

/* The last timing gives the figure that users quote, so it does not stop at the first rough one.
 * Time is set aside for the second number of pairs, up to this share of the limit. */
enum { CF_MIN_FINAL_PAIRS = 21, CF_WANTED_FINAL_PAIRS = 72 };
#define CF_MAX_FINAL_SHARE 0.25

/* A second build with moved code only refines the allowance, so it must leave time for this many
 * more changes. */
enum { CF_TRIALS_WORTH_A_PLACEMENT = 3 };

/* A changed program hangs if a step takes this many times as long as before, and this much more,
 * which lets a short step be held up by a busy machine. */
enum { CF_HANG_FACTOR = 10, CF_HANG_EXTRA_SECONDS = 150 };

/* For ranking: a share of memory beside the same share of time; and the share of a program's time
 * that its L1 misses are taken to cost where that was not measured. */
#define CF_MEMORY_WEIGHT 0.5
#define CF_ASSUMED_MISS_TIME_SHARE 0.1

/* Where nothing helped, it names this many costly structs that offered no change. */
enum { CF_MAX_STRUCTS_LEFT_ALONE = 3 };

/* With less room than this, a command that failed is not blamed on its change. */
enum { CF_FULL_DISK_BYTES = 1 << 20 };

#endif
