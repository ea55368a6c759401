/* All arithmetic here is on integers, which leaves the host's floating-point flags alone. */
#include "collect/heap/heap.h"

#include "collect/heap/large_blocks.h"
#include "collect/heap/ranges.h"
#include "collect/heap/thresholds.h"
#include "collect/system/host_state.h"
#include "collect/system/lock.h"
#include "collect/system/settings.h"
#include "profile/allocator.h"
#include "support/numbers.h"

enum { SLAB_BYTES = 64 * 1024, SIZE_BITS = 46 };

/* A block, or an allocation of objects. */
struct followed {
  struct cf_range range;
  struct cf_site_tally *site; /* null for a block that counts under the objects that fill it */
  uint64_t requested_bytes;   /* for objects that have a block to themselves, the block's */
  struct cf_heap_block *row;  /* of a large block; or null */
  uint32_t weight;            /* how many like it it stands for, in CF_AMOUNT_PARTS */
  bool is_block, has_own_block;
};

CF_EXPORT uint8_t __cachefrag_filter[1 << CF_FILTER_BITS];

/* A forked child keeps it, since its units have copies. */
static _Atomic uint64_t point_density = CF_FIRST_POINT_DENSITY;

static struct census {
  struct cf_heap_chunk *heap;
  struct cf_range *blocks, *objects;
  struct cf_range *unused; /* linked through `lower` */
  struct followed *slab_cursor, *slab_end;
  uint64_t followed_count; /* alive now */
  uint64_t spared_count;   /* of those, by the last thinning */
  uint64_t allocations_since_thinning;
  uint64_t small_bytes; /* in parts: of the blocks that are too small for a row */
} census;

static CF_THREAD_LOCAL bool is_in_census;

uint64_t cf_heap_point_density(void) {
  bool is_off = cf_fork_page && cf_options.sampling_rate == 0;
  return is_off ? 0 : atomic_load_explicit(&point_density, memory_order_relaxed);
}

bool cf_heap_is_started(void) { return cf_fork_page->has_census; }

/* ---- The lock ---- */

bool cf_heap_lock(void) {
  struct cf_fork_page *page = cf_fork_page;
  if (!page || !page->has_profile || cf_in_runtime)
    return false;
  if (!is_in_census) {
    is_in_census = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (cf_word_lock_or_give_up(&page->census_lock, &page->census_lock_is_stuck))
      return true;
    is_in_census = false;
  }
  if (cf_heap_is_started())
    __atomic_fetch_add(&census.heap->lost_count, 1, __ATOMIC_RELAXED);
  return false;
}

void cf_heap_unlock(void) {
  cf_word_unlock(&cf_fork_page->census_lock);
  atomic_signal_fence(memory_order_seq_cst);
  is_in_census = false;
}

bool cf_heap_start(void) {
  if (census.blocks)
    memset(__cachefrag_filter, 0, sizeof __cachefrag_filter);
  census = (struct census){.heap = cf_tallies_start()};
  if (census.heap)
    cf_large_blocks_start();
  cf_fork_page->has_census = census.heap != NULL;
  return census.heap != NULL;
}

/* ---- Starting and ending ---- */

/* The inverse of the chance that this many bytes cover a point, or 0 if these do not. */
static uint32_t weight_of(uint64_t address, uint64_t size_bytes) {
  const uint64_t certain = UINT64_C(1) << 32;
  uint64_t density = atomic_load_explicit(&point_density, memory_order_relaxed);
  uint64_t chance = cf_multiply_saturating(size_bytes, density);
  if (chance >= certain)
    return CF_AMOUNT_PARTS;
  return CF_COVERS_POINT(address, size_bytes, density)
             ? (uint32_t)((certain * CF_AMOUNT_PARTS + chance / 2) / chance)
             : 0;
}

static uint64_t size_of(const struct followed *item) { return item->range.end - item->range.start; }

static struct cf_heap_amounts amounts_of(const struct followed *item) {
  uint64_t weight = item->weight;
  uint64_t objects = 0;
  if (!item->is_block) {
    const struct cf_abi_allocation *site = &item->site->site->site;
    objects = site->flags & CF_ALLOCATION_TAIL ? 1 : CF_MAX(size_of(item) / site->element_bytes, 1);
  }
  uint64_t bytes = item->requested_bytes;
  uint64_t estimate_bytes = weight * bytes / CF_AMOUNT_PARTS;
  return (struct cf_heap_amounts){
      .objects = weight * objects,
      .allocations = weight,
      .own_blocks = item->has_own_block ? weight : 0,
      .requested_bytes = weight * bytes,
      .bytes =
          weight * (item->has_own_block ? cf_block_bytes(census.heap->allocator, bytes) : bytes),
      .variance = estimate_bytes * (estimate_bytes - bytes)};
}

static void tally(const struct followed *item, int sign) {
  struct cf_heap_amounts amounts = amounts_of(item);
  if (item->is_block)
    cf_add_amounts(&census.heap->alive, &amounts, sign);
  if (item->is_block && size_of(item) < LEAST_LARGE_BLOCK_BYTES)
    census.small_bytes += (uint64_t)sign * amounts.bytes;
  if (item->site)
    cf_tally_change(item->site, &amounts, sign);
}

/* A slot that has once been full stays so. Other threads read it without the lock. */
static void change_filter(uint64_t address, int change) {
  uint8_t *slot = &__cachefrag_filter[CF_FILTER_SLOT(address)];
  if (*slot != UINT8_MAX)
    __atomic_store_n(slot, (uint8_t)(*slot + change), __ATOMIC_RELAXED);
}

static struct followed *take_unused(void) {
  struct followed *item = (struct followed *)census.unused;
  if (item) {
    census.unused = item->range.lower;
    return item;
  }
  if (census.slab_cursor == census.slab_end) {
    struct followed *slab = cf_map_memory(SLAB_BYTES);
    if (!slab)
      return NULL;
    census.slab_cursor = slab;
    census.slab_end = slab + SLAB_BYTES / sizeof *slab;
  }
  return census.slab_cursor++;
}

static void follow(const struct followed *content) {
  struct followed *item = take_unused();
  if (!item) {
    __atomic_fetch_add(&census.heap->lost_count, 1, __ATOMIC_RELAXED);
    return;
  }
  *item = *content;
  cf_ranges_insert(item->is_block ? &census.blocks : &census.objects, &item->range);
  if (item->is_block)
    change_filter(item->range.start, 1);
  if (item->is_block && item->site && size_of(item) >= LEAST_LARGE_BLOCK_BYTES)
    item->row = cf_large_block_begin(item->range.start, item->range.end, item->site->number);
  census.followed_count++;
  tally(item, 1);
}

static void stop_following(struct cf_range **link) {
  struct followed *item = (struct followed *)*link;
  tally(item, -1);
  census.followed_count--;
  if (item->is_block)
    change_filter(item->range.start, -1);
  if (item->row)
    cf_large_block_end(item->row);
  cf_ranges_remove(link);
  item->range.lower = census.unused;
  census.unused = &item->range;
}

static void end_objects(uint64_t start, uint64_t end) {
  for (struct cf_range **link;
       start < end && (link = cf_ranges_find(&census.objects, start, end));) {
    start = (*link)->end;
    stop_following(link);
  }
}

/* ---- Thinning ---- */

/* A block that covers no point any more is kept, with no weight, for the spared objects in it. */
static void thin(struct cf_range **root) {
  uint64_t start = 0;
  for (struct cf_range **link; (link = cf_ranges_find(root, start, UINT64_MAX));) {
    struct followed *item = (struct followed *)*link;
    start = item->range.end;
    if (item->row || (item->site && item->site->followed_count <= RARE_SITE_ALLOCATIONS)) {
      census.spared_count++;
      continue;
    }
    uint32_t weight = weight_of(item->range.start, size_of(item));
    if (!weight && !(item->is_block && cf_ranges_find(&census.objects, item->range.start, start))) {
      stop_following(link);
      continue;
    }
    census.spared_count += !weight;
    tally(item, -1);
    item->weight = weight;
    tally(item, 1);
  }
}

static void thin_if_due(void) {
  uint64_t density = atomic_load_explicit(&point_density, memory_order_relaxed);
  bool is_exact = density == CF_FIRST_POINT_DENSITY;
  if (++census.allocations_since_thinning <
      (is_exact ? EXACT_ALLOCATIONS : ALLOCATIONS_PER_THINNING))
    return;
  bool is_crowded = census.followed_count > census.spared_count + ENOUGH_FOLLOWED;
  if (density % 2 || (density <= USUAL_POINT_DENSITY && !is_crowded))
    return;
  point_density = is_exact ? SECOND_POINT_DENSITY : density / 2;
  census.allocations_since_thinning = census.spared_count = 0;
  thin(&census.objects);
  thin(&census.blocks);
}

/* ---- What instrumented code reports ---- */

/* Whatever it overlaps was freed unseen. */
static void follow_block(struct followed block) {
  uint64_t start = block.range.start;
  uint64_t end = block.range.end;
  for (struct cf_range **link; (link = cf_ranges_find(&census.blocks, start, end));) {
    end_objects((*link)->start, (*link)->end);
    stop_following(link);
  }
  end_objects(start, end);
  block.is_block = block.has_own_block = true;
  if (block.site->record)
    block.site = NULL;
  follow(&block);
}

/* Whether the objects are only some of an array's, which a pool or a look-up has handed out. */
static bool lies_in_array(const struct followed *objects, const struct followed *other) {
  return other->site->record == objects->site->record && size_of(other) > size_of(objects) &&
         other->range.start <= objects->range.start && objects->range.end <= other->range.end &&
         !(other->site->site->site.flags & CF_ALLOCATION_TAIL);
}

/* For objects that some function has returned, in memory of whatever origin. */
static void follow_objects(struct followed objects) {
  uint64_t start = objects.range.start;
  struct cf_range **link = cf_ranges_find(&census.blocks, start, start + 1);
  struct followed *block = link ? (struct followed *)*link : NULL;
  if (block)
    objects.range.end = CF_MIN(objects.range.end, block->range.end);
  link = cf_ranges_find(&census.objects, start, objects.range.end);
  if (link && lies_in_array(&objects, (const struct followed *)*link))
    return;
  if (link)
    end_objects(start, objects.range.end);
  objects.has_own_block = block && size_of(block) < 2 * size_of(&objects) + WRAPPER_HEADER_BYTES;
  objects.requested_bytes = size_of(objects.has_own_block ? block : &objects);
  if (objects.has_own_block && block->site) {
    struct cf_heap_amounts amounts = amounts_of(block);
    cf_tally_change(block->site, &amounts, -1);
    block->site = NULL;
  }
  follow(&objects);
}

void cf_heap_note_allocation(struct cf_site_tally *site, uint64_t address, uint64_t size_bytes) {
  struct followed item = {.range = {.start = address, .end = address + size_bytes},
                          .site = site,
                          .requested_bytes = size_bytes,
                          .weight = weight_of(address, size_bytes)};
  /* Some functions return -1 for failure, and what was taken for a size may be none. */
  if (!item.weight || item.range.end < address || size_bytes >> SIZE_BITS)
    return;
  census.heap->noted_count++;
  site->followed_count++;
  if (site->site->site.flags & CF_ALLOCATION_BLOCK) {
    follow_block(item);
    item.has_own_block = true;
    if (site->record)
      follow(&item);
  } else {
    follow_objects(item);
  }
  cf_tally_note_peaks(site);
  cf_tally_note_growth(item.weight * size_bytes, census.small_bytes);
  thin_if_due();
}

void cf_heap_note_free(uint64_t address) {
  struct cf_range **link = cf_ranges_find(&census.blocks, address, address + 1);
  if (!link || (*link)->start != address)
    return;
  census.heap->noted_count++;
  end_objects(address, (*link)->end);
  stop_following(link);
}
