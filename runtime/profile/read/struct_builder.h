/* Builds a profile's structs from its units' tables: layouts, counts, source lines and pins. */
#ifndef CF_PROFILE_READ_STRUCT_BUILDER_H
#define CF_PROFILE_READ_STRUCT_BUILDER_H

#include "profile/read/tables.h"
#include "support/map.h"

struct cf_struct_builder {
  struct cf_arena *arena;   /* the profile's */
  struct cf_arena *scratch; /* lasts until the structs are finished */
  struct cf_profile *profile;
  struct cf_map lines;       /* by struct, file and line: an index of that struct's lines */
  struct cf_map pins;        /* a set */
  struct cf_map edit_limits; /* a set */
};

/* Describes the structs that are new. False if one contradicts an earlier one with its id. */
bool cf_structs_describe(struct cf_struct_builder *builder, const struct cf_tables *tables,
                         uint32_t unit);

/* Once every unit is described: adds one's pins, and its uses times how often each run ran. */
void cf_structs_add_unit(struct cf_struct_builder *builder, const struct cf_tables *tables,
                         const uint64_t *run_counts);

void cf_structs_add_edit_limits(struct cf_struct_builder *builder, const struct cf_tables *tables);

/* For a unit that lay in a shared library. Each struct keeps the first symbol that reaches it. */
void cf_structs_add_exports(struct cf_struct_builder *builder, const struct cf_tables *tables);

void cf_structs_finish(struct cf_struct_builder *builder);

#endif
