/* What the analysis finds: for each struct its misses, its findings, and at most one suggested
 * layout. Reports and `apply` read nothing else. Misses are L1 data misses, estimated from samples
 * and scaled to the whole run. */
#ifndef CF_ANALYSIS_RESULT_RESULT_H
#define CF_ANALYSIS_RESULT_RESULT_H

#include "analysis/result/attempts.h"
#include "analysis/result/memory.h"
#include "analysis/result/proposals.h"
#include "analysis/result/waiting.h"
#include "profile/cache_geometry.h"
#include "profile/profile.h"

/* A member in its new place. Padding is a char array to declare. It keeps apart what different
 * threads write, or keeps a size or a pinned offset that a tighter order would change. */
struct cf_placement {
  uint32_t member;
  uint32_t padding_before_bytes;
  uint64_t offset_bits;
};

/* A layout of one struct. The analysis also keeps the present one, and those it tries, this way. */
struct cf_suggestion {
  struct cf_placement *placements; /* every member, in the new order */
  uint64_t size_bytes;
  uint32_t align_bytes;
  uint32_t padding_after_bytes; /* after the last member */
  bool has_misses;              /* false where it rests on counts alone */
  uint64_t misses_before, misses_after;
  bool may_slow_sweeps; /* most misses that it saves are of lines that a sweep fetches anyway */
};

#define CF_SWEEP_WARNING "sweeps still fetch the lines that it skips, and may get slower"

/* Two members that different threads use at the same time, one of them writing. */
struct cf_member_pair {
  uint32_t members[2];
  uint64_t misses; /* what sharing a line costs them now; 0 where they are apart and must stay so */
};

/* A struct has at most one finding of each kind, apart from false sharing. A split takes the place
 * of the struct's order, pool and alignment, and its savings include theirs. */
enum cf_finding_kind {
  CF_FINDING_HOT_COLD,
  CF_FINDING_SPLIT,
  CF_FINDING_FALSE_SHARING,
  CF_FINDING_SHRINK,
  CF_FINDING_POOL,
  CF_FINDING_ALIGN,
  CF_FINDING_EMBED,
  CF_FINDING_KIND_COUNT
};

/* What one of the two threads does on a falsely shared line. */
struct cf_sharing_side {
  uint32_t struct_index, field; /* CF_NONE for memory of no known struct */
  uint32_t site;                /* its busiest access */
  uint32_t thread;
  uint32_t stack; /* an index of the profile's stacks, or CF_NONE */
  bool writes;
  uint32_t process; /* an index of the profile's */
};

enum cf_sharing_scope {
  CF_SHARING_ONE_OBJECT,
  CF_SHARING_ARRAY_NEIGHBOURS,
  CF_SHARING_SEPARATE_OBJECTS, /* globals or allocations */
};

/* Of one finding. It keeps the sums of a damaged profile's figures from overflowing. */
#define CF_MAX_SAVED_BYTES (INT64_C(1) << 44)

struct cf_finding {
  enum cf_finding_kind kind;
  /* hot-cold: the hot fields; split: the cold ones to move out; false-sharing: those involved;
   * shrink: those that a hole follows; embed: the pointer. */
  uint32_t *fields;
  uint32_t field_count;
  uint64_t avoidable_misses; /* 0 where there are no samples */
  /* hot-cold: with the usual cache, if the order was judged in that smaller one too; else 0. */
  uint64_t usual_cache_avoidable_misses;
  double time_saving; /* a share of the run's time; see cf_analysis.timing */
  uint32_t stack;     /* hot-cold: the stack that misses most, or CF_NONE */
  enum cf_sharing_scope scope;
  struct cf_sharing_side sides[2]; /* false-sharing only, as is the scope */
  /* false-sharing: where threads use neighbouring elements of an array that is one of `fields`, or
   * a variable, the size to pad each element to; else 0. */
  uint32_t padded_element_bytes;
  bool is_array_pinned; /* that size is 0 because pins keep the array from growing */
  /* hot-cold and shrink: the order that answers this finding alone, or null if there is none. The
   * struct's suggestion answers both. A struct that embeds a shrunk one changes with it, which the
   * offsets of its own order do not show. */
  struct cf_suggestion *order;
  /* Each is null in a finding of another kind. A shrink has an order, a trim, or both. */
  const struct cf_trim *trim;
  const struct cf_split_plan *split;
  const struct cf_split_plan
      *split_by_hand; /* in its place, where only the advice-only part gains */
  const struct cf_pool_plan *pool;
  const struct cf_align_plan *align;
  const struct cf_embed_plan *embed;
  int64_t bytes_saving; /* at the heap's peak, as far as the census shows; negative for a cost */
  bool
      is_last_resort; /* split: it saves many misses of evenly spaced objects, and no order helps */
};

struct cf_site_misses {
  uint32_t site; /* stands for every site on its source line */
  uint64_t misses;
};

/* Two fields that one visit uses together, in this share of the struct's visits. */
struct cf_affinity {
  uint32_t fields[2];
  double share;
};

/* How far into a line the object starts, in this share of the struct's visits. */
struct cf_line_start {
  uint32_t offset_bytes;
  double share;
};

/* A field inside a union, as a field of the struct that holds the union: `value.text.length`. */
struct cf_union_field {
  struct cf_field field; /* with that path, its offset in the holder, and the holder's member */
  uint32_t alternative;  /* the first struct on the path, or CF_NONE */
  uint64_t alternative_offset_bits;
  double visit_share; /* of the holder's visits; 0 without has_misses */
};

struct cf_struct_analysis {
  const struct cf_struct *record;
  uint64_t count; /* cf_struct_count */
  uint64_t difference_score;
  bool has_misses; /* whether the samples say enough for the figures per visit */
  uint64_t misses, avoidable_misses;
  uint64_t misses_error;        /* one standard error of `misses`, from sampling */
  uint64_t possible_misses;     /* the most that it may have, if few bursts met it; else 0 */
  uint64_t avoidable_line_uses; /* lines that a suggestion from counts saves; ranks those */
  double lines_per_visit, fewest_lines_per_visit;
  struct cf_waits_for waits;
  double heap_time_saving; /* of its findings': in the allocator and in page faults */
  struct cf_working_set working_set;
  double used_share;                 /* of the bytes fetched */
  double *field_visit_shares;        /* per field; null without has_misses */
  struct cf_site_misses *miss_sites; /* worst first */
  struct cf_affinity *affinities;    /* strongest first */
  uint32_t *contended_fields;        /* truly shared between threads: no layout helps */
  struct cf_finding *findings;       /* worst first */
  uint32_t miss_site_count, affinity_count, contended_field_count, finding_count;
  struct cf_union_field *union_fields; /* in order of declaration */
  struct cf_line_start *line_starts;   /* the commonest first */
  uint32_t union_field_count, line_start_count;
  bool may_have_long_copies; /* some code copies or sets any number of its objects at once */
  bool is_overlaid;   /* it misses mostly in a union or in raw storage, where no order is tried */
  bool is_small_part; /* of other structs, which take its misses there */
  struct cf_suggestion *suggestion; /* null where no order is clearly better */
  /* A clearly better layout that breaks pins which the user may set aside; or null. */
  struct cf_suggestion *unpinned_layout;
  enum cf_finding_kind unpinned_kind;                /* of the finding that it would answer */
  struct cf_attempt attempts[CF_FINDING_KIND_COUNT]; /* by the kind that did not come of it */
};

/* What the advice rests on. */
enum cf_basis {
  CF_BASIS_SAMPLES,
  CF_BASIS_TOO_FEW_SAMPLES, /* the advice rests on counts */
  CF_BASIS_NO_SAMPLES,      /* likewise: built or run without sampling */
  CF_BASIS_CACHE_TOO_LARGE, /* for a burst to fill; only false sharing is looked for */
};

struct cf_analysis {
  const struct cf_profile *profile;
  struct cf_cache cache;
  enum cf_basis basis;
  uint64_t accesses, misses;          /* of all instrumented code */
  uint64_t misses_error;              /* one standard error of `misses` */
  struct cf_struct_analysis *structs; /* every touched struct, worst first */
  struct cf_finding *loose_findings;  /* false sharing in which no struct takes part */
  uint32_t struct_count, loose_finding_count;
  /* Unless time was measured, every figure of it is the model's guess. Those may decide between
   * changes, and are not to be shown. Without samples they are 0. */
  enum cf_timing timing;
  double user_ns;
  struct cf_waits_for waits;
  double heap_time_saving;              /* of all structs */
  struct cf_memory_use memory;          /* all zeros without samples, or without a census */
  uint64_t unowned_misses;              /* of `misses`: on memory of no known struct */
  struct cf_site_misses *unowned_sites; /* worst first */
  uint32_t unowned_site_count;
};

/* As users write it: "hot-cold", "false-sharing", "pool". */
const char *cf_finding_kind_name(enum cf_finding_kind kind);

/* The struct's worst finding of this kind, or null. */
const struct cf_finding *cf_find_finding(const struct cf_struct_analysis *entry,
                                         enum cf_finding_kind kind);

/* The share of the run's time that following all the struct's findings would save. */
double cf_time_saving(const struct cf_struct_analysis *entry);

/* Savings may overlap. They cannot exceed the waiting and what is saved in the heap. */
double cf_possible_time_saving(const struct cf_analysis *analysis, double share);

/* Whichever of its two plans a split has; null for another kind. */
static inline const struct cf_split_plan *cf_split_of(const struct cf_finding *finding) {
  return finding->split ? finding->split : finding->split_by_hand;
}

/* Whether the option `exitcode` answers to it without `exitcode_all`. */
bool cf_fails_by_default(const struct cf_finding *finding);

/* Whether the struct's suggestion answers it. */
bool cf_needs_order(const struct cf_finding *finding);

/* Whether there is anything to do about the struct. */
bool cf_has_advice(const struct cf_struct_analysis *entry);

/* The bytes at the heap's peak that following all the struct's findings would save. */
int64_t cf_bytes_saving(const struct cf_struct_analysis *entry);

/* All the misses that the unpinned layout would save, the suggestion's too; 0 without one. */
uint64_t cf_saving_without_pins(const struct cf_struct_analysis *entry);

#endif
