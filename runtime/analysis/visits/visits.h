/* A visit is what the program does to one object while a line survives in the cache. The visits of
 * a struct tell which of its bytes are used together, whatever their order. */
#ifndef CF_ANALYSIS_VISITS_VISITS_H
#define CF_ANALYSIS_VISITS_VISITS_H

#include "profile/profile.h"

/* A few bytes of one member, or all the middle of a long one. */
struct cf_piece {
  uint32_t member;
  uint32_t start_bytes, end_bytes; /* in the struct */
  bool is_middle;                  /* its lines are its own in any order */
};

enum cf_piece_use {
  CF_PIECE_USED = 1 << 0,   /* by this visit */
  CF_PIECE_CACHED = 1 << 1, /* by an earlier one, recently enough to be in the cache */
  CF_PIECE_BEFORE = 1 << 2, /* cached in the object of the same struct just below */
  CF_PIECE_AFTER = 1 << 3,  /* likewise just above */
};

struct cf_visit {
  double weight; /* how many visits of the whole run it stands for */
  uint8_t *uses; /* per piece: cf_piece_use */
  uint32_t line_offset_bytes;
  uint32_t before_bytes, after_bytes;  /* how far away those two objects start, or 0 */
  bool head_is_cached, tail_is_cached; /* other data keeps the first or the last line cached */
  uint32_t lines, misses, used_bytes, fetched_used_bytes;
};

struct cf_visits {
  const struct cf_struct *record;
  struct cf_piece *pieces; /* by offset; only bit-fields overlap */
  struct cf_visit *visits;
  uint32_t piece_count, visit_count;
};

/* No visits yet. The struct's size is at most CF_MAX_OBJECT_BYTES. */
struct cf_visits cf_visits_new(struct cf_arena *arena, const struct cf_struct *record);

/* The first piece that ends after this offset, or piece_count. */
uint32_t cf_first_piece_after(const struct cf_visits *visits, int64_t offset_bytes);

#endif
