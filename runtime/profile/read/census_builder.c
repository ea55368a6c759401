#include "profile/read/census_builder.h"

#include "support/numbers.h"
#include "support/sort.h"

enum {
  /* One rare object that happens to cover a sample point stands for hundreds. So an estimate must
   * be this many times its standard error, which takes four such objects. */
  MIN_ESTIMATE_PER_ERROR = 2,
  /* Losing fewer of the calls than one in this many changes less than the sampling does. */
  NOTED_PER_LOST_CALL = 20,
};

struct cf_struct_peaks {
  uint64_t id;
  struct cf_struct_census highest;
  uint32_t highest_process;
  struct cf_heap_use at_heap_peak;
  uint32_t process;            /* in which at_heap_peak was taken */
  uint64_t unfreed_heap_bytes; /* the most in any process */
};

/* Sites of one process, summed by source line: inlining and headers give one line many. */
struct site_sums {
  struct site_sum {
    struct cf_allocation_site site;
    struct cf_heap_amounts amounts;
  } *sums;
  uint32_t count;
  struct cf_map by_line;
  struct cf_heap_amounts total, at_heap_peak;
};

/* A live process may be caught with an amount below 0. */
static uint64_t whole(uint64_t parts) {
  return parts > INT64_MAX ? 0 : (parts + CF_AMOUNT_PARTS / 2) / CF_AMOUNT_PARTS;
}

static struct cf_heap_use use_of(const struct cf_heap_amounts *amounts) {
  return (struct cf_heap_use){whole(amounts->objects), whole(amounts->allocations),
                              whole(amounts->requested_bytes), whole(amounts->bytes),
                              cf_square_root((double)amounts->variance)};
}

static int most_bytes_first(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cf_allocation_site *)right)->use.bytes,
                    ((const struct cf_allocation_site *)left)->use.bytes);
}

static struct cf_allocation_site *list_sites(struct cf_arena *arena, const struct site_sums *sums) {
  struct cf_allocation_site *sites = CF_NEW(arena, struct cf_allocation_site, sums->count);
  for (uint32_t i = 0; i < sums->count; i++) {
    const struct site_sum *sum = &sums->sums[i];
    sites[i] = sum->site;
    if (sum->amounts.own_blocks < sum->amounts.allocations / 2)
      sites[i].kind = CF_ALLOCATED_BY_ARENA;
    sites[i].is_array = sum->amounts.objects / 2 >= sum->amounts.allocations;
    sites[i].use = use_of(&sum->amounts);
  }
  cf_sort(arena, sites, sums->count, sizeof *sites, most_bytes_first, NULL);
  return sites;
}

/* Without its amounts. */
static struct cf_allocation_site describe_site(const struct cf_tables *tables,
                                               const struct cf_abi_allocation *row) {
  enum cf_allocation_kind kind = CF_ALLOCATED_BY_MALLOC;
  if (row->flags & CF_ALLOCATION_CONTAINER)
    kind = CF_ALLOCATED_BY_CONTAINER;
  else if (row->flags & CF_ALLOCATION_NEW)
    kind = CF_ALLOCATED_BY_NEW;
  else if (row->flags & CF_ALLOCATION_WRAPPED)
    kind = CF_ALLOCATED_BY_WRAPPER;
  return (struct cf_allocation_site){.place = cf_tables_place(tables, row->place),
                                     .allocator = tables->strings + row->allocator,
                                     .kind = kind,
                                     .has_tail = row->flags & CF_ALLOCATION_TAIL};
}

/* Each instance of a template has its own name, and so a line of its own. */
static uint64_t hash_of_line(const struct cf_allocation_site *site) {
  enum { HASHED_BYTES = 4096 };
  const struct cf_place *place = &site->place;
  uint64_t key[] = {cf_hash_text_prefix(place->file, HASHED_BYTES), place->line,
                    cf_hash_text_prefix(place->function, HASHED_BYTES),
                    cf_hash_text_prefix(site->allocator, HASHED_BYTES)};
  return cf_hash_bytes(key, sizeof key);
}

static void add_site(struct cf_arena *scratch, struct site_sums *sums,
                     const struct cf_tables *tables, const struct cf_abi_allocation *row,
                     const struct cf_heap_amounts *amounts) {
  if (!whole(amounts->allocations))
    return;
  struct cf_allocation_site site = describe_site(tables, row);
  uint32_t *index = cf_map_entry(scratch, &sums->by_line, hash_of_line(&site) + row->element_bytes);
  if (*index == CF_MAP_ABSENT) {
    *index = sums->count;
    CF_APPEND(scratch, sums->sums, sums->count, (struct site_sum){.site = site});
  }
  cf_add_amounts(&sums->sums[*index].amounts, amounts, 1);
  cf_add_amounts(&sums->total, amounts, 1);
}

static struct cf_struct_census describe_struct(struct cf_arena *arena,
                                               const struct site_sums *sums) {
  struct cf_struct_census census = {
      .peak = use_of(&sums->total), .sites = list_sites(arena, sums), .site_count = sums->count};
  for (uint32_t i = 0; i < census.site_count; i++) {
    const struct cf_allocation_site *site = &census.sites[i];
    if (site->is_array)
      census.array_objects += site->use.objects;
    else if (site->kind == CF_ALLOCATED_BY_ARENA)
      census.arena_objects += site->use.objects;
  }
  census.array_objects = CF_MIN(census.array_objects, census.peak.objects);
  census.arena_objects = CF_MIN(census.arena_objects, census.peak.objects - census.array_objects);
  return census;
}

static void add_struct(struct cf_census_builder *builder, const struct cf_heap_struct_chunk *saved,
                       const struct site_sums *sums) {
  uint64_t id = saved->struct_id;
  uint32_t *index = cf_map_entry(builder->scratch, &builder->structs_by_id, id);
  if (*index == CF_MAP_ABSENT) {
    *index = builder->struct_count;
    CF_APPEND(builder->scratch, builder->structs, builder->struct_count,
              (struct cf_struct_peaks){.id = id, .highest_process = CF_NONE});
  }
  struct cf_struct_peaks *peaks = &builder->structs[*index];
  peaks->unfreed_heap_bytes = CF_MAX(peaks->unfreed_heap_bytes, whole(saved->unfreed_heap_bytes));
  struct cf_heap_use peak = use_of(&sums->total);
  if (peak.objects > peaks->highest.peak.objects &&
      peak.error_bytes <= peak.requested_bytes / MIN_ESTIMATE_PER_ERROR) {
    peaks->highest = describe_struct(builder->arena, sums);
    peaks->highest_process = builder->current_process;
  }
  if (builder->largest_process == builder->current_process) {
    peaks->at_heap_peak = use_of(&sums->at_heap_peak);
    peaks->process = builder->current_process;
  }
}

static void add_heap(struct cf_census_builder *builder, const struct cf_heap_chunk *heap,
                     const struct site_sums *other_sites) {
  struct cf_heap_use peak = use_of(&heap->peak.amounts);
  if (builder->largest_heap && peak.requested_bytes <= builder->largest_heap->peak.requested_bytes)
    return;
  builder->largest_process = builder->current_process;
  builder->largest_heap = CF_NEW(builder->arena, struct cf_census, 1);
  *builder->largest_heap = (struct cf_census){
      .allocator = heap->allocator < CF_ALLOCATOR_COUNT ? heap->allocator : CF_ALLOCATOR_GLIBC,
      .is_incomplete = heap->lost_count > heap->noted_count / NOTED_PER_LOST_CALL,
      .peak = peak,
      .other_sites = list_sites(builder->arena, other_sites),
      .other_site_count = other_sites->count};
}

/* Null where the site names what its unit's tables do not hold. */
static const struct cf_tables *tables_of(const struct cf_process_reader *reader,
                                         const struct cf_heap_site_chunk *site) {
  uint32_t index = cf_map_find(&reader->tables_by_hash, site->tables_hash);
  const struct cf_tables *tables = index == CF_MAP_ABSENT ? NULL : &reader->tables[index];
  return tables && site->site.place < tables->counts[CF_TABLE_PLACES] &&
                 site->site.allocator < tables->counts[CF_TABLE_STRINGS]
             ? tables
             : NULL;
}

/* The sites have been checked. A live process may have yet to save that of a block. */
static void add_large_blocks(struct cf_census_builder *builder,
                             const struct cf_process_reader *reader,
                             const struct cf_saved_census *saved, uint32_t process) {
  for (uint32_t i = 0; i < saved->block_count; i++) {
    const struct cf_heap_block *row = &saved->blocks[i];
    if (row->site >= saved->site_count)
      continue;
    const struct cf_heap_site_chunk *chunk = &saved->sites[row->site];
    struct cf_allocation_site site = describe_site(tables_of(reader, chunk), &chunk->site);
    uint32_t *index =
        cf_map_entry(builder->scratch, &builder->large_sites_by_line, hash_of_line(&site));
    if (*index == CF_MAP_ABSENT) {
      *index = builder->large_site_count;
      CF_APPEND(builder->arena, builder->large_sites, builder->large_site_count, site);
    }
    CF_APPEND(builder->arena, builder->large_blocks, builder->large_block_count,
              (struct cf_large_block){row->start, row->end, row->born_ns, row->ended_ns, process,
                                      *index});
  }
}

bool cf_census_add_process(struct cf_census_builder *builder, struct cf_process_reader *reader,
                           const struct cf_saved_process *process, uint32_t process_index) {
  const struct cf_saved_census *saved = &process->census;
  if (!saved->heap)
    return true;
  builder->current_process = process_index;
  struct cf_arena *scratch = &reader->process_arena;
  struct cf_map structs_by_id = {0};
  for (uint32_t i = 0; i < saved->struct_count; i++)
    *cf_map_entry(scratch, &structs_by_id, saved->structs[i].struct_id) = i;
  struct site_sums *sums = CF_NEW(scratch, struct site_sums, saved->struct_count);
  struct site_sums other_sites = {0};
  for (uint32_t i = 0; i < saved->site_count; i++) {
    struct cf_heap_site_chunk site = saved->sites[i];
    const struct cf_tables *tables = tables_of(reader, &site);
    if (!tables)
      return false;
    cf_catch_up_with_peak(&site.at_heap_peak, saved->heap->peak.number, &site.alive);
    uint32_t index = cf_map_find(&structs_by_id, site.site.struct_id);
    if (index == CF_MAP_ABSENT) {
      add_site(scratch, &other_sites, tables, &site.site, &site.at_heap_peak.amounts);
      continue;
    }
    cf_catch_up_with_peak(&site.at_struct_peak, saved->structs[index].peak_number, &site.alive);
    add_site(scratch, &sums[index], tables, &site.site, &site.at_struct_peak.amounts);
    cf_add_amounts(&sums[index].at_heap_peak, &site.at_heap_peak.amounts, 1);
  }
  if (process->burst_count)
    add_large_blocks(builder, reader, saved, process_index);
  add_heap(builder, saved->heap, &other_sites);
  for (uint32_t i = 0; i < saved->struct_count; i++)
    add_struct(builder, &saved->structs[i], &sums[i]);
  return true;
}

bool cf_census_has_peak_of(const struct cf_census_builder *builder, uint32_t process_index) {
  for (uint32_t i = 0; i < builder->struct_count; i++)
    if (builder->structs[i].highest_process == process_index)
      return true;
  return builder->largest_heap && builder->largest_process == process_index;
}

void cf_census_finish(const struct cf_census_builder *builder, struct cf_profile *profile) {
  struct cf_census *heap = builder->largest_heap;
  if (!heap)
    return;
  heap->large_blocks = builder->large_blocks;
  heap->large_block_count = builder->large_block_count;
  heap->large_sites = builder->large_sites;
  heap->large_site_count = builder->large_site_count;
  profile->census = heap;
  for (uint32_t i = 0; i < builder->struct_count; i++) {
    const struct cf_struct_peaks *peaks = &builder->structs[i];
    uint32_t index = cf_profile_find_struct(profile, peaks->id);
    if (index == CF_NONE || !peaks->highest.site_count)
      continue;
    struct cf_struct_census *census = CF_NEW(builder->arena, struct cf_struct_census, 1);
    *census = peaks->highest;
    census->unfreed_heap_bytes = peaks->unfreed_heap_bytes;
    if (peaks->process == builder->largest_process)
      census->at_heap_peak = peaks->at_heap_peak;
    profile->structs[index].census = census;
  }
}
