/* Which members of a struct are used together. A visit is what the program does to one object while
 * a line survives in the cache. It records which pieces of the object it used, which were cached
 * already, and where in a line the object starts. None of that depends on the members' order, so a
 * visit can be priced in any order. A list walk might give:
 *
 *   weight   starts at   next   name   key
 *   90,000   0           used          used
 *   10,000   16          used   used   cached
 *
 * sampled_visits.h finds visits in the trace, and counted_visits.h guesses them from counts.
 * usage.h sums them up for the report. */
#ifndef CF_ANALYSIS_VISITS_VISITS_H
#define CF_ANALYSIS_VISITS_VISITS_H

#include "profile/profile.h"

/* A few bytes of one member, or all the middle of a long one. */
struct cf_piece {
  uint32_t member;
  uint32_t start_bytes, end_bytes; /* in the struct */
  bool is_middle;                  /* no order changes what it costs */
};

enum cf_piece_use {
  CF_PIECE_USED = 1 << 0,   /* by this visit */
  CF_PIECE_CACHED = 1 << 1, /* by an earlier one, recently enough to be in the cache */
  CF_PIECE_BEFORE = 1 << 2, /* cached in the previous object of the same struct in memory */
  CF_PIECE_AFTER = 1 << 3,  /* likewise in the next */
};

struct cf_visit {
  double weight;              /* how many visits of the whole run it stands for */
  uint8_t *uses;              /* per piece: cf_piece_use */
  uint32_t line_offset_bytes; /* where in a line the object starts */
  bool looks_aligned;         /* the outermost object starts on a line, and probably by intent */
  uint32_t before_bytes, after_bytes;  /* how far away those two objects start, or 0 */
  bool head_is_cached, tail_is_cached; /* other data keeps the first or the last line cached */
  uint32_t lines, misses, used_bytes;  /* in the present layout, like the next */
  uint32_t fetched_used_bytes;         /* used, and not cached before */
};

struct cf_visits {
  const struct cf_struct *record;
  struct cf_piece *pieces; /* by offset; only bit-fields overlap */
  struct cf_visit *visits;
  uint32_t piece_count, visit_count;
  double room_misses; /* what other data misses for each line that a visit takes up */
};

/* No visits yet. The struct's size is at most CF_MAX_OBJECT_BYTES. */
struct cf_visits cf_visits_new(struct cf_arena *arena, const struct cf_struct *record);

/* A line costs room in the cache even if it hits. So this adds a copy of each visit that finds
 * nothing cached, and weighs as much as that room is worth. */
struct cf_visits cf_add_cost_of_room(struct cf_arena *arena, const struct cf_visits *visits);

/* What other data misses because of all the lines that the visits take up. */
double cf_cost_of_room(const struct cf_visits *visits);

double cf_visits_weight(const struct cf_visits *visits);

/* The first piece that ends after this offset, or piece_count. */
uint32_t cf_first_piece_after(const struct cf_visits *visits, int64_t offset_bytes);

#endif
