/* Makes a profile in memory from made-up structs and accesses, for tests of the analysis. */
#ifndef CF_TEST_WORKLOAD_H
#define CF_TEST_WORKLOAD_H

#include "analysis/analysis.h"

/* Each burst stands for this many times its own work. */
#define WORKLOAD_SCALE 10

struct member_shape {
  uint32_t size_bytes, align_bytes;
  uint32_t flags;
  uint32_t bit_width;
  uint64_t type_id;
};

#define SCALAR(bytes) ((struct member_shape){.size_bytes = (bytes), .align_bytes = (bytes)})
#define CHARS(bytes)                                                                               \
  ((struct member_shape){.size_bytes = (bytes), .align_bytes = 1, .flags = CF_MEMBER_ARRAY})
#define BITS(width)                                                                                \
  ((struct member_shape){                                                                          \
      .size_bytes = 4, .align_bytes = 4, .flags = CF_MEMBER_BIT_FIELD, .bit_width = (width)})

/* A struct with one field for each member, laid out in this order. */
struct cf_struct make_struct(struct cf_arena *arena, const struct member_shape *shapes,
                             uint32_t count);

void add_pin(struct cf_arena *arena, struct cf_struct *record, enum cf_pin_kind kind,
             uint32_t first, uint32_t last);

/* All zeros is an empty workload. Release its arena at the end. */
struct workload {
  struct cf_arena arena;
  struct cf_profile profile;
  struct cf_map site_numbers;
  struct cf_event *events; /* of the burst under way */
  uint32_t event_count;
  uint64_t random;
  struct cf_process_chunk process;
  struct cf_unit unit; /* of all the sites */
};

uint32_t add_struct(struct workload *workload, const struct member_shape *shapes, uint32_t count);

#define ADD_STRUCT(workload, ...)                                                                  \
  add_struct(workload, (struct member_shape[]){__VA_ARGS__},                                       \
             sizeof((struct member_shape[]){__VA_ARGS__}) / sizeof(struct member_shape))

/* A member that is an array of `count` objects of another struct. */
struct member_shape embedded(const struct workload *workload, uint32_t struct_index,
                             uint32_t count);

/* The event for a site of this kind, which is added to the profile if it is new. */
struct cf_event make_event(struct workload *workload, enum cf_site_kind kind, uint32_t struct_index,
                           uint32_t offset_bytes, uint64_t address, uint32_t size_bytes);

void add_event(struct workload *workload, struct cf_event event);

/* Counts and traces a load of a member's first bytes, by name. */
void load_member(struct workload *workload, uint32_t struct_index, uint64_t object,
                 uint32_t member);

/* Traces a load that names no struct. */
void load_bytes(struct workload *workload, uint64_t address, uint32_t size_bytes);

/* The address of an element of an array that starts on a line. Each struct has its own array. */
uint64_t element(const struct workload *workload, uint32_t struct_index, uint32_t index);

/* The same for one of very many elements, at random. */
uint64_t random_element(struct workload *workload, uint32_t struct_index);

/* Null options mean the defaults. */
struct cf_analysis *analyse(struct workload *workload, const struct cf_analysis_options *options);

/* What the analysis simulates, with the default options. */
const struct cf_trace *trace_of(struct workload *workload);

const struct cf_struct_analysis *analysis_of(const struct cf_analysis *analysis,
                                             uint32_t struct_index);

/* In bytes. */
uint64_t new_offset(const struct cf_struct_analysis *analysis, uint32_t member);

/* For a file that includes unit.h. */
#define WORKLOAD_TEST(name)                                                                        \
  static void name##_body(struct workload *workload);                                              \
  TEST(name) {                                                                                     \
    struct workload workload = {0};                                                                \
    name##_body(&workload);                                                                        \
    cf_arena_release(&workload.arena);                                                             \
  }                                                                                                \
  static void name##_body(struct workload *workload)

#define assert_near(value, expected)                                                               \
  assert_float_equal((float)(value), (float)(expected), (float)(0.04 * (expected)))

#endif
