/* Where an address lies: in which fields of which of the user's structs. A library's structs, such
 * as std::atomic and std::array, are looked through. For `queue.ends.head` the levels are `ends` in
 * struct queue, and then `head` in struct ends. */
#ifndef CF_ANALYSIS_SHARING_FIELD_PATH_H
#define CF_ANALYSIS_SHARING_FIELD_PATH_H

#include "analysis/layout/nesting.h"
#include "analysis/trace/objects.h"

struct cf_path_level {
  uint64_t object_address;
  uint32_t struct_index;
  uint32_t member;
  uint32_t field; /* CF_NONE in a base class */
};

/* Outermost first. */
struct cf_field_path {
  struct cf_path_level levels[CF_MAX_NESTING_DEPTH];
  uint32_t count;
  bool is_in_lock; /* a mutex or the like, which only the C library touches */
};

/* The object's struct may be CF_NONE, which gives no levels. */
struct cf_field_path cf_field_path_of(const struct cf_profile *profile,
                                      const struct cf_object *object, uint64_t address);

#endif
