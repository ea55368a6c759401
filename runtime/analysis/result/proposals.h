/* What the findings beyond an order propose, in enough detail for `apply` or a person to make the
 * change. Members and fields are indices into the struct's own. */
#ifndef CF_ANALYSIS_RESULT_PROPOSALS_H
#define CF_ANALYSIS_RESULT_PROPOSALS_H

#include <stdbool.h>
#include <stdint.h>

/* What a split struct gains to find its cold part, and what an embedded object no longer needs. */
#define CF_POINTER_BYTES 8U

/* Fields that stand between a struct and its next smaller size class or line. It is advice only:
 * one run cannot show that they are never needed. */
struct cf_trim {
  uint32_t *unread_fields;   /* to remove: the run never read them */
  uint32_t *narrowed_fields; /* integers to declare with half their bytes, if their values allow */
  uint32_t unread_field_count, narrowed_field_count;
  uint64_t size_bytes; /* of the struct then, in its tightest order */
};

/* Where the cold parts of a split struct go. */
enum cf_split_form {
  CF_SPLIT_ARRAY,  /* the objects are elements of arrays: after the elements, in the same block */
  CF_SPLIT_SINGLE, /* each is allocated alone: apart from the hot parts, which go to a pool */
};

/* The struct keeps its hot members, followed by a pointer to a new struct of the cold ones. Every
 * member is in one of the lists, and each list is in the order of declaration to give it. Where
 * an array for each field is the only advice, both lists are empty. */
struct cf_split_plan {
  uint32_t *hot_members, *cold_members;
  uint32_t hot_member_count, cold_member_count;
  uint64_t hot_bytes, cold_bytes; /* the sizes of the two structs, with the pointer */
  enum cf_split_form form;
  /* Few objects ever use the cold part, so it could be allocated on first use. Advice only. */
  bool suits_first_use;
  /* Sweeps use different hot fields, so an array for each would serve them best. Advice only. */
  bool suits_array_per_field;
};

/* The objects come from large blocks that hold nothing else, in the order of their allocation. */
struct cf_pool_plan {
  uint32_t slot_bytes;  /* from one object to the next: the size after the suggestion, if any */
  uint32_t align_bytes; /* of each block's first slot */
  bool are_scattered;   /* among other data now; if not, the gain is the allocator's overhead */
};

/* The arrays that hold the objects start at a multiple of `align_bytes`. */
struct cf_align_plan {
  uint32_t align_bytes;
  /* A multiple of the alignment. Where it is above the struct's size, the struct itself has to be
   * declared with that alignment. */
  uint64_t size_bytes;
  double straddling_share; /* of the visits: those that fetch a line more than they would then */
};

/* The finding's one field points to an object that is reached in no other way. Advice only. */
struct cf_embed_plan {
  uint32_t target_index; /* the struct of that object, among the profile's */
  uint64_t size_bytes;   /* of this struct with the object in place of the pointer */
};

#endif
