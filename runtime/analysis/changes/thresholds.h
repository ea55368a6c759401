/* The numbers that decide which changes beyond an order are worth their work, each with its reason.
 */
#ifndef CF_ANALYSIS_CHANGES_THRESHOLDS_H
#define CF_ANALYSIS_CHANGES_THRESHOLDS_H

/* ---- Speed ---- */

/* These changes are much more work than a new order, so they must save more. */
#define MIN_CHANGE_SHARE_OF_STRUCT 0.25
#define MIN_CHANGE_SHARE_OF_ALL 0.02
/* A smaller gain in time could not be measured. One that rests on the objects' footprint alone,
 * and not on fewer misses too, is less sure. */
#define MIN_TIME_SHARE_WITH_MISSES 0.015
#define MIN_TIME_SHARE 0.03
/* What objects gain by shrinking less is within the model's error. */
#define MAX_KEPT_SHARE_OF_SIZE 0.8
/* A split's cold parts add misses. With more, a nearer hot part is unlikely to make up for them. */
#define MAX_ADDED_SHARE_OF_MISSES 0.1
/* The outer caches fetch lines in pairs, and lines far apart crowd into few sets and many pages. */
#define CACHED_BYTES_PER_USED_BYTE 3
/* A struct with a smaller share of the misses and of the time could not save that much. */
#define MIN_COSTLY_SHARE MIN_CHANGE_SHARE_OF_ALL
/* Aligning edits only the allocation, so less will do. */
#define MIN_ALIGN_SHARE_OF_STRUCT 0.15
/* Moving objects changes which lines evict which, and so their misses by about this much. */
#define MAX_NOISE_SHARE_OF_STRUCT 0.02

/* ---- Time outside the sampled code ---- */

/* What a pool saves on glibc's malloc and free of an object that adds to the heap: 13 ns where all
 * blocks have one size, which is malloc's best case. An object that takes a freed one's place is
 * cheap either way, so only those at the peak count. */
#define POOL_SAVED_NS_PER_OBJECT 20.0
/* Two threads that take turns at a pool's lock need 250 ns for each object, where malloc needs 16.
 */
#define CONTENDED_POOL_NS_PER_OBJECT 250.0
/* Hardly a program spends more in the allocator. */
#define MAX_ALLOCATOR_SHARE_OF_TIME 0.5
/* A page of 4 KiB takes about 2 us to map, clear and give back. */
#define PAGE_FAULT_NS_PER_BYTE 0.5
/* Like a saving of misses, this one does not rest on the objects' footprint. */
#define MIN_HEAP_TIME_SHARE MIN_TIME_SHARE_WITH_MISSES

/* ---- Memory ---- */

/* A smaller order is nearly free. A pool is new code, and advice by hand rests on a guess. */
#define MIN_SHRINK_SHARE_OF_HEAP 0.01
#define MIN_POOL_SHARE_OF_HEAP 0.08
#define MIN_BY_HAND_SHARE_OF_HEAP 0.1
/* A process's code and stacks take several times this, so less would not show. */
enum { NOTABLE_BYTES = 256 << 10 };
/* For each tenth of the heap that it saves, a change may add a fortieth to the misses. */
#define MAX_LOST_SHARE_PER_SAVED_SHARE 0.25
/* With less overhead than this in their blocks, a pool is not advised for memory alone. */
#define MIN_OVERHEAD_SHARE 0.15

/* ---- Where objects lie ---- */

/* Fewer objects fit in the cache however they lie. */
enum { MIN_MOVED_OBJECTS = 128 };
/* A change to one way of allocating must reach nearly all the objects. */
#define MIN_SHARE_OF_ONE_KIND 0.8
/* Objects inside others move with those, so most misses must be in objects that are not. */
#define MIN_SHARE_OF_OWN_MISSES 0.5
/* Objects are scattered where they spread over this many times their own blocks. */
#define MIN_SCATTERED_SPREAD 1.5
/* Padding an element to fit a line may add a third, as from 48 bytes to 64. */
#define MAX_ALIGNED_GROWTH 1.34

/* Data that a pool parts from its object gets a miss as slow as the object's, where it had half of
 * that. In a walk with shorter steps, the prefetcher follows both. */
#define WAIT_FOR_PARTED_NEIGHBOUR 0.5
enum { MAX_NEIGHBOUR_BYTES = 128, MIN_FAR_STEP_BYTES = 4096 };

/* ---- A split ---- */

/* A field that moves out costs a wait of its own in each visit that uses it. Which share of the
 * visits makes that too dear depends on the field's size, so three are tried. */
#define USUAL_HOT_SHARE_OF_VISITS 0.1
#define LOW_HOT_SHARE_OF_VISITS 0.01
#define HIGH_HOT_SHARE_OF_VISITS 0.35
/* A later one must save this many times as much, so that chance does not choose. */
#define MIN_CLEARLY_BETTER_RATIO 1.1
/* malloc aligns the cold part no further. */
enum { MAX_COLD_ALIGN_BYTES = 16 };
/* Allocating on first use costs a test at each use, so most objects must go without. */
#define MAX_SHARE_OF_OBJECTS_READ 0.2
/* An array for each field rewrites every use, so it must leave few misses. It suits only sweeps: a
 * look-up fetches a line for each field that it uses. */
#define MAX_SHARE_LEFT_BY_ARRAYS 0.4
#define MIN_SWEPT_SHARE 0.9
#define LINES_PER_LOOKUP_IN_ARRAYS 3

/* ---- A trim ---- */
enum {
  MAX_TRIMMED_BYTES = 16, /* two pointers */
  MAX_TRIED_CUTS = 12,    /* each pair of them is laid out */
};

/* ---- Embedding ---- */

/* Up to half of the pointers may be null. The counts are estimates, so the top has some slack. */
#define MIN_TARGETS_PER_HOLDER 0.5
#define MAX_TARGETS_PER_HOLDER 1.3
/* Making and freeing an object reach it in other ways, and freed memory gets a new partner. */
#define MIN_SHARE_THROUGH_POINTER 0.8
#define MAX_SHARE_OF_OTHER_PARTNERS 0.1
enum {
  /* Code follows a pointer soon after it loads it. */
  MAX_TOUCHES_FROM_POINTER = 8,
  /* Fewer could be chance. */
  MIN_MISSES_THROUGH_POINTER = 48,
};

/* ---- Time, for one unit of effort. Together these keep the report at exit quick. ---- */
enum {
  MAX_COSTLY_STRUCTS = 6,
  MAX_SUBJECTS = 24,
  USUAL_TRIALS_PER_COSTLY_STRUCT = 3,
  CHANGE_REPLAY_TOUCHES = 1000 * 1000,
};

#endif
