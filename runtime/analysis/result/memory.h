/* How much memory the run went through, and which blocks its misses outside structs lay in. */
#ifndef CF_ANALYSIS_RESULT_MEMORY_H
#define CF_ANALYSIS_RESULT_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

struct cf_footprint_estimate {
  uint64_t bytes;      /* of whole cache lines; 0 where too few were sampled */
  bool is_lower_bound; /* the samples met too few lines twice to tell how many they missed */
};

enum { CF_RUN_QUARTERS = 4 };

/* The lines that were used in the whole run, and in each quarter of its samples. */
struct cf_working_set {
  struct cf_footprint_estimate whole, quarters[CF_RUN_QUARTERS];
};

struct cf_block_misses {
  const struct cf_allocation_site *site;
  uint64_t misses;
};

struct cf_memory_use {
  struct cf_working_set working_set;
  uint32_t l2_bytes, l3_bytes;          /* of the profiled machine; 0 where unknown */
  struct cf_block_misses *block_misses; /* on memory of no known struct, worst first */
  uint32_t block_miss_count;
};

#endif
