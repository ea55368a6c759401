/* What became of a struct's fields between two builds. Fields are matched by name. */
#ifndef CF_TOOLS_LAYOUT_CHANGE_H
#define CF_TOOLS_LAYOUT_CHANGE_H

#include "profile/profile.h"

/* A field that was only pushed along by others is not an edit. */
enum cf_edit_kind { CF_EDIT_ADDED, CF_EDIT_REMOVED, CF_EDIT_RESIZED, CF_EDIT_MOVED };

struct cf_field_edit {
  enum cf_edit_kind kind;
  const struct cf_field *before, *after; /* null where it is absent */
  double harm;                           /* only for ranking one struct's edits */
};

struct cf_layout_change {
  struct cf_field_edit *edits; /* the likeliest cause of more misses first */
  const uint32_t *origins;     /* for each later field, its earlier index or CF_NONE */
  uint32_t edit_count;
  uint32_t shifted_count;             /* other fields whose offset changed */
  uint64_t count_before, count_after; /* of what both builds have */
};

struct cf_layout_change cf_compare_layouts(struct cf_arena *arena, const struct cf_struct *before,
                                           const struct cf_struct *after, uint32_t line_bytes);

#endif
