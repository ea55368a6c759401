/* What every kind of change needs: where a struct's objects lie, what a change to them saves on top
 * of those accepted so far, and whether that is enough. */
#ifndef CF_ANALYSIS_CHANGES_JUDGE_H
#define CF_ANALYSIS_CHANGES_JUDGE_H

#include "analysis/advice/sample_advice.h"
#include "analysis/changes/population.h"

/* Of the sampled misses in a struct's objects that are no part of larger ones. */
struct cf_own_misses {
  uint32_t count;
  uint32_t swept_count; /* those that follow a touch of an object close by */
  /* Scaled to the whole run: all, and those in visits from afar that use other data close by. */
  double in_run, in_run_with_neighbour;
};

struct cf_judge {
  const struct cf_adviser *adviser;
  struct cf_samples samples;
  struct cf_arena *scratch;
  struct cf_replay *replay;         /* null without samples, like the next */
  struct cf_own_misses *own_misses; /* per struct */
};

/* A struct under consideration, as the changes accepted so far leave it. */
struct cf_subject {
  struct cf_struct_analysis *entry;
  uint32_t index;
  struct cf_population population;
  bool is_costly;         /* in misses or time; if not, it only takes much memory */
  bool is_sampled;        /* enough for a replay to tell anything */
  uint32_t stride_bytes;  /* as profiled, where the objects lie evenly spaced; else 0 */
  uint32_t *slots;        /* see cf_place_in_pool */
  uint32_t spacing_bytes; /* as profiled: the mean distance between two; 0 while it is unknown */
  double block_bytes;     /* what one object takes now, with the allocator's overhead */
};

/* What a change saves; negative for a loss. */
struct cf_gain {
  double misses;
  bool is_clear; /* that saving is no chance, and does not depend on this input's mix of phases */
  double time_share;
  double heap_time_share; /* of that: in the allocator and in page faults, and so no waiting */
  bool is_denser;         /* the objects' footprint shrinks clearly */
  double bytes;
};

/* The larger of the struct's shares of the program's misses and time; 0 where samples are few. */
double cf_cost_share(const struct cf_judge *judge, const struct cf_struct_analysis *entry);

/* The least that is worth a change which needs this share of the heap. */
double cf_least_saved_bytes(const struct cf_judge *judge, double share_of_heap);

/* Prepares for about that many replays. */
void cf_judge_start(struct cf_judge *judge, uint32_t trial_count);

struct cf_subject cf_subject_new(const struct cf_judge *judge, struct cf_struct_analysis *entry,
                                 bool is_costly);

/* The struct's suggestion, or its present layout. */
const struct cf_suggestion *cf_layout_so_far(const struct cf_judge *judge,
                                             const struct cf_subject *subject);

/* Why the objects cannot be moved or spaced differently, if they cannot. */
enum cf_obstacle cf_obstacle_to_moving(const struct cf_judge *judge,
                                       const struct cf_subject *subject);

bool cf_lies_in_arrays(const struct cf_subject *subject);

/* A change that puts the objects side by side, `slot_bytes` apart, in the order of their addresses.
 * The subject is sampled, and has no obstacle to moving. */
struct cf_change cf_place_in_pool(const struct cf_judge *judge, struct cf_subject *subject,
                                  const struct cf_placement *placements, uint64_t slot_bytes);

struct cf_gain cf_try_change(const struct cf_judge *judge, const struct cf_change *change);

/* A change that cannot be replayed: it saves these misses, and their part of the waiting. */
struct cf_gain cf_estimated_gain(const struct cf_subject *subject, double saved_misses);

double cf_misses_left(const struct cf_subject *subject);

/* Whether it clearly saves this share of the misses that the struct has left, and enough in all. */
bool cf_saves_misses(const struct cf_judge *judge, const struct cf_subject *subject,
                     const struct cf_gain *gain, double share_of_struct);

/* Whether a change that is more work than a new order is worth it for its speed. */
bool cf_is_faster(const struct cf_judge *judge, const struct cf_subject *subject,
                  const struct cf_gain *gain);

/* Whether it is worth it for its memory: it saves this share of the heap, and adds few misses. */
bool cf_is_smaller(const struct cf_judge *judge, const struct cf_subject *subject,
                   const struct cf_gain *gain, double share_of_heap);

/* Adds the finding to the subject, with its savings. A split's then include the earlier ones. */
void cf_accept(const struct cf_judge *judge, struct cf_subject *subject, struct cf_finding finding,
               const struct cf_gain *gain);

struct cf_attempt cf_rejection(const struct cf_subject *subject, const struct cf_gain *gain);

#endif
