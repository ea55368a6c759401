/* The numbers by which timings are judged, with their reasons. */
#ifndef CF_STATISTICS_THRESHOLDS_H
#define CF_STATISTICS_THRESHOLDS_H

/* The timings are looked at after these numbers of pairs, and once more at the end. Each look is
 * another chance to be fooled, so there are few. Nine is the least that can decide. */
enum { CF_FIRST_LOOK_PAIRS = 9, CF_MAX_PAIRS = 400 };
#define CF_LOOK_PAIRS CF_FIRST_LOOK_PAIRS, 14, 21, 32, 48, 72, 120, 200

/* The chance that a look's interval misses the truth. Over all looks they add up to 5%. */
#define CF_LOOK_MISS_CHANCE 0.004
#define CF_LAST_LOOK_MISS_CHANCE 0.018

/* A change whose estimate after this many pairs is no gain will hardly be proved one by more. */
enum { CF_PAIRS_TO_SHOW_PROMISE = 32 };

/* Any edit moves code, and that alone changes the time a little. So a gain must be shown to exceed
 * an allowance. It is never less than the first, and is the second where there was no time to
 * measure it. Moved code seldom gains more than the third, so a larger gain needs no measuring. */
#define CF_LEAST_ALLOWANCE 0.01
#define CF_ASSUMED_ALLOWANCE 0.03
#define CF_LARGEST_USUAL_ALLOWANCE 0.10

/* The same for peak memory, which the kernel counts in batches of pages and the heap grows in
 * steps. The larger of the two holds. */
#define CF_MEMORY_ALLOWANCE 0.02
#define CF_MEMORY_ALLOWANCE_BYTES (256.0 * 1024)

/* "No change" reaches this far beyond the allowance. Without the overlap, a difference of just the
 * allowance would never be decided. */
#define CF_NO_CHANGE_OVERLAP 0.02

#endif
