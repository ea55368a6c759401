/* The census of the heap, as it is read from profiles: how many objects of each struct were alive
 * at once, what they took, and where they were allocated. The figures are estimates from the
 * allocations that the runtime followed (cachefrag_heap.h). Among several processes, each peak is
 * that of the process in which it was highest.
 *
 * A profile's `census` is null where none was taken. A struct's is null then too, and also where
 * too few of its objects were followed to tell, as for one that lies only in globals, on the stack
 * or in other structs. */
#ifndef CF_PROFILE_CENSUS_H
#define CF_PROFILE_CENSUS_H

#include "profile/allocator.h"
#include "profile/profile.h"

/* What was alive at one moment. */
struct cf_heap_use {
  uint64_t objects;         /* an array counts its room; 0 for blocks of no known struct */
  uint64_t allocations;     /* fewer than the objects where those lie in arrays */
  uint64_t requested_bytes; /* with what a wrapper or a container's node adds */
  uint64_t bytes;           /* with the allocator's overhead as well */
  uint64_t error_bytes;     /* one standard error of requested_bytes; 0 where it is exact */
};

enum cf_allocation_kind {
  CF_ALLOCATED_BY_MALLOC,    /* a direct call of malloc, calloc, realloc or their like */
  CF_ALLOCATED_BY_NEW,       /* a `new` expression that gets a block of its own */
  CF_ALLOCATED_BY_CONTAINER, /* code in a system header, such as std::allocator */
  CF_ALLOCATED_BY_WRAPPER,   /* a function that gets a block for each call */
  CF_ALLOCATED_BY_ARENA,     /* one that hands out pieces of larger blocks, or of unseen memory */
};

struct cf_allocation_site {
  struct cf_place place;
  const char *allocator; /* the name of what it calls: "calloc", "new", "xmalloc" */
  enum cf_allocation_kind kind;
  bool is_array; /* it allocates several objects at once */
  bool has_tail; /* other bytes follow each object, as for a flexible array */
  struct cf_heap_use use;
};

struct cf_struct_census {
  struct cf_heap_use peak;         /* when most of its objects were alive */
  struct cf_heap_use at_heap_peak; /* when the whole heap was largest */
  /* The heap's peak if its objects lay side by side, and shared no memory with other data. It is 0
   * where no phase of the run seems to reuse another's memory. */
  uint64_t unfreed_heap_bytes;
  /* Of peak.objects: those in arrays, and the single ones in arenas. The rest have a block each. */
  uint64_t array_objects, arena_objects;
  struct cf_allocation_site *sites; /* with their parts of `peak`, most bytes first; at least one */
  uint32_t site_count;
};

struct cf_large_block {
  uint64_t start, end;
  uint64_t born_ns, ended_ns; /* as the times of bursts */
  uint32_t process;
  uint32_t site; /* an index of large_sites */
};

struct cf_census {
  enum cf_allocator allocator;
  bool is_incomplete;      /* many allocations or frees could not be noted */
  struct cf_heap_use peak; /* of all blocks together */
  /* The blocks that held no known struct at that peak, most bytes first. Arenas are among them. */
  struct cf_allocation_site *other_sites;
  uint32_t other_site_count;
  /* Of every process that has bursts, in order. Their sites have no amounts. */
  struct cf_large_block *large_blocks;
  struct cf_allocation_site *large_sites;
  uint32_t large_block_count, large_site_count;
};

/* glibc's where there is no census. */
enum cf_allocator cf_profile_allocator(const struct cf_profile *profile);

/* What one allocation of this size takes with the run's allocator. */
uint64_t cf_allocation_bytes(const struct cf_profile *profile, uint64_t requested_bytes);

/* What each of a site's objects would take if the struct had `size_bytes`, with the allocator's
 * overhead for single objects. That is also how far apart they would lie with nothing in between.
 */
uint64_t cf_site_stride(const struct cf_profile *profile, const struct cf_struct *record,
                        const struct cf_allocation_site *site, uint64_t size_bytes);

/* What the struct's objects would take at their peak if it had `size_bytes`; 0 without a census. */
uint64_t cf_peak_bytes_at_size(const struct cf_profile *profile, const struct cf_struct *record,
                               uint64_t size_bytes);

/* "malloc", "new", "container", "wrapper" or "arena". */
const char *cf_allocation_kind_name(enum cf_allocation_kind kind);

#endif
