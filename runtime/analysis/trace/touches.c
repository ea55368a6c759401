/* A touch stays open for more accesses until a window of newer ones has passed, or two newer ones
 * have taken its place in the table. It gets its owner when it closes, so an object that is first
 * named just after its first access still owns that access. */
#include "analysis/trace/touches.h"

#include "analysis/layout/nesting.h"
#include "analysis/trace/objects.h"
#include "analysis/trace/thresholds.h"
#include "analysis/trace/unseen_uses.h"
#include "support/numbers.h"

enum {
  SETS = 64,            /* of the small table that finds open touches */
  MAX_BLOCK_BYTES = 64, /* the bits of cf_touch.bytes */
};

#define NO_BLOCK UINT64_MAX

struct open_touch {
  uint64_t block; /* NO_BLOCK once closed */
  uint64_t bytes;
  struct cf_touch_origin origin;
};

struct cf_coalescer {
  const struct cf_profile *profile;
  struct cf_arena *arena;
  struct cf_objects *objects;
  struct cf_event *events;
  uint32_t *timings;
  uint32_t event_count, event_capacity;
  int64_t blocks_left; /* bounds the time spent on long accesses and large objects */
  uint32_t block_shift;
  struct cf_touch_list *list;
  uint32_t window_size, next_slot;
  struct open_touch window[MAX_OPEN_TOUCHES];
  uint8_t newest[SETS][2]; /* slots of the window */
};

uint32_t cf_block_shift(const struct cf_cache *cache) {
  return cf_floor_log2(CF_MIN(cache->line_bytes, MAX_BLOCK_BYTES));
}

/* A union that is no owner is known only from the access that names it. */
static bool find_named_union(const struct cf_coalescer *coalescer, struct cf_touch_origin origin,
                             struct cf_object *found) {
  const struct cf_site *site = &coalescer->profile->sites[origin.site];
  if (site->struct_index == CF_NONE)
    return false;
  const struct cf_struct *record = &coalescer->profile->structs[site->struct_index];
  *found = (struct cf_object){coalescer->events[origin.event].address - site->offset_bytes,
                              (uint32_t)record->size_bytes, site->struct_index};
  return cf_is_large_union(record);
}

/* `owner` may be null. */
static bool find_overlaid(const struct cf_coalescer *coalescer, const struct open_touch *open,
                          uint64_t bytes, const struct cf_object *owner, struct cf_object *found) {
  uint64_t address = open->block << coalescer->block_shift;
  uint32_t first_byte =
      bytes >> open->origin.first_byte & 1 ? open->origin.first_byte : __builtin_ctzll(bytes);
  if (owner &&
      (cf_objects_find_overlaid(coalescer->objects, owner, address + first_byte, found) ||
       cf_objects_find_overlaid(coalescer->objects, owner, address + __builtin_ctzll(bytes),
                                found) ||
       cf_objects_find_overlaid(coalescer->objects, owner, address + cf_floor_log2(bytes), found)))
    return true;
  return first_byte == open->origin.first_byte &&
         find_named_union(coalescer, open->origin, found) &&
         address + first_byte - found->address < found->size_bytes;
}

static void append(struct cf_coalescer *coalescer, const struct open_touch *open, uint64_t bytes,
                   const struct cf_object *owner) {
  struct cf_touch_list *list = coalescer->list;
  if (list->count == list->capacity)
    return;
  uint64_t address = open->block << coalescer->block_shift;
  struct cf_object overlaid;
  if (find_overlaid(coalescer, open, bytes, owner, &overlaid))
    list->overlaid[list->count] = (struct cf_overlaid_object){
        overlaid.struct_index + 1, (int32_t)(address - overlaid.address)};
  list->origins[list->count] = open->origin;
  list->touches[list->count++] =
      (struct cf_touch){.bytes = bytes,
                        .block = open->block & CF_BLOCK_MASK,
                        .owner = owner ? owner->struct_index : CF_NO_OWNER,
                        .offset_bytes = owner ? (int64_t)(address - owner->address) : 0};
}

static void swap_touches(struct cf_touch_list *list, uint32_t one, uint32_t other) {
  struct cf_touch touch = list->touches[one];
  list->touches[one] = list->touches[other];
  list->touches[other] = touch;
  struct cf_overlaid_object overlaid = list->overlaid[one];
  list->overlaid[one] = list->overlaid[other];
  list->overlaid[other] = overlaid;
}

static void close_touch(struct cf_coalescer *coalescer, struct open_touch *open) {
  if (open->block == NO_BLOCK)
    return;
  struct cf_touch_list *list = coalescer->list;
  uint32_t first = list->count;
  uint64_t address = open->block << coalescer->block_shift;
  struct cf_object owners[CF_MAX_OBJECTS_NEAR];
  uint32_t count =
      cf_objects_near(coalescer->objects, address, 1U << coalescer->block_shift, owners);
  uint64_t unowned = open->bytes;
  for (uint32_t i = 0; i < count; i++) {
    int64_t start = (int64_t)(owners[i].address - address);
    uint64_t bytes = unowned & cf_byte_range(start, start + owners[i].size_bytes);
    if (bytes && owners[i].struct_index < CF_NO_OWNER) {
      append(coalescer, open, bytes, &owners[i]);
      unowned &= ~bytes;
    }
  }
  if (unowned)
    append(coalescer, open, unowned, NULL);

  /* The owner of the first access goes first, and so takes the miss. */
  for (uint32_t i = first + 1; i < list->count; i++)
    if (list->touches[i].bytes >> open->origin.first_byte & 1)
      swap_touches(list, first, i);
  open->block = NO_BLOCK;
}

static struct open_touch *find_open(struct cf_coalescer *coalescer, uint64_t block) {
  const uint8_t *slots = coalescer->newest[block % SETS];
  if (coalescer->window[slots[0]].block == block)
    return &coalescer->window[slots[0]];
  return coalescer->window[slots[1]].block == block ? &coalescer->window[slots[1]] : NULL;
}

static void close_touches_of(void *context, const struct cf_object *object) {
  struct cf_coalescer *coalescer = context;
  uint64_t first = object->address >> coalescer->block_shift;
  uint64_t last = (object->address + object->size_bytes - 1) >> coalescer->block_shift;
  for (uint64_t block = first; block <= CF_MIN(last, first + MAX_OPEN_TOUCHES); block++) {
    struct open_touch *open = find_open(coalescer, block);
    if (open)
      close_touch(coalescer, open);
  }
}

static void open_touch(struct cf_coalescer *coalescer, uint64_t block, uint64_t bytes,
                       struct cf_touch_origin origin) {
  uint32_t slot = coalescer->next_slot;
  coalescer->next_slot = slot + 1 == coalescer->window_size ? 0 : slot + 1;
  close_touch(coalescer, &coalescer->window[slot]);
  origin.first_byte = __builtin_ctzll(bytes);
  coalescer->window[slot] = (struct open_touch){block, bytes, origin};
  uint8_t *slots = coalescer->newest[block % SETS];
  slots[1] = slots[0];
  slots[0] = (uint8_t)slot;
}

static inline void touch_block(struct cf_coalescer *coalescer, uint64_t block, uint64_t bytes,
                               struct cf_touch_origin origin) {
  struct open_touch *open = find_open(coalescer, block);
  if (open)
    open->bytes |= bytes;
  else
    open_touch(coalescer, block, bytes, origin);
}

static void touch_blocks(struct cf_coalescer *coalescer, const struct cf_event *event,
                         struct cf_touch_origin origin) {
  int64_t block_bytes = INT64_C(1) << coalescer->block_shift;
  uint64_t block = event->address >> coalescer->block_shift;
  int64_t start = (int64_t)(event->address & (uint64_t)(block_bytes - 1));
  for (int64_t end = start + CF_MIN(event->size_bytes, MAX_ACCESS_BYTES); end > 0;
       end -= block_bytes, start = 0) {
    touch_block(coalescer, block++, cf_byte_range(start, CF_MIN(end, block_bytes)), origin);
    coalescer->blocks_left--;
  }
}

struct cf_coalescer *cf_coalescer_new(struct cf_arena *arena, const struct cf_profile *profile,
                                      const struct cf_cache *cache) {
  struct cf_coalescer *coalescer = CF_NEW(arena, struct cf_coalescer, 1);
  coalescer->profile = profile;
  coalescer->arena = arena;
  coalescer->objects = cf_objects_new(arena, profile, close_touches_of, coalescer);
  coalescer->block_shift = cf_block_shift(cache);
  uint32_t slots = cache->size_bytes / cache->line_bytes / CACHE_LINES_PER_OPEN_TOUCH;
  coalescer->window_size = CF_MIN(CF_MAX(slots, 1), MAX_OPEN_TOUCHES);
  for (uint32_t slot = 0; slot < MAX_OPEN_TOUCHES; slot++)
    coalescer->window[slot].block = NO_BLOCK;
  return coalescer;
}

static uint32_t decode(struct cf_coalescer *coalescer, struct cf_burst burst, uint32_t max_events) {
  uint32_t *count = &burst.header.event_count;
  *count = CF_MIN(*count, max_events);
  if (*count > coalescer->event_capacity) {
    coalescer->event_capacity = CF_MAX(*count, 2 * coalescer->event_capacity);
    coalescer->events = CF_NEW(coalescer->arena, struct cf_event, coalescer->event_capacity);
    coalescer->timings = CF_NEW(coalescer->arena, uint32_t, coalescer->event_capacity);
  }
  return cf_burst_timed_events(coalescer->profile, &burst, coalescer->events, coalescer->timings);
}

/* Adds the decoded events from the list's count of them up to `end`, as far as they fit. */
static void fill_list(struct cf_coalescer *coalescer, struct cf_touch_list *list, uint32_t end) {
  const struct cf_site *sites = coalescer->profile->sites;
  struct cf_event *events = coalescer->events;
  uint32_t block_shift = coalescer->block_shift;
  uint64_t block_bytes = UINT64_C(1) << block_shift;
  coalescer->blocks_left = (int64_t)list->capacity * MAX_BLOCKS_PER_TOUCH;
  coalescer->list = list;
  uint32_t i = list->event_count;
  for (; i < end && list->count < list->capacity && coalescer->blocks_left > 0; i++) {
    struct cf_event *event = &events[i];
    const struct cf_site *site = &sites[event->site];
    bool is_empty_copy = site->kind <= CF_SITE_STORE && !event->size_bytes;
    if ((site->struct_index != CF_NONE && !is_empty_copy) || site->kind == CF_SITE_FREE)
      coalescer->blocks_left -= cf_objects_note(coalescer->objects, event);
    if (site->kind == CF_SITE_ARGUMENT)
      event->size_bytes = cf_unseen_use_bytes(coalescer->profile, coalescer->objects, event,
                                              events + coalescer->event_count);
    else if (site->kind > CF_SITE_UPDATE)
      event->size_bytes = 0;
    if (!event->size_bytes) {
      list->idle_event_count++;
      continue;
    }
    /* A longer access than any field's, or one of variable size, may be to an array. */
    if (site->struct_index != CF_NONE && (!site->size_bytes || site->size_bytes > sizeof(uint64_t)))
      coalescer->blocks_left -= cf_objects_note_elements(coalescer->objects, event);
    struct cf_touch_origin origin = {.event = i, .site = event->site};
    uint64_t start = event->address & (block_bytes - 1);
    if (start + event->size_bytes <= block_bytes) {
      touch_block(coalescer, event->address >> block_shift,
                  UINT64_MAX >> (64 - event->size_bytes) << start, origin);
    } else {
      touch_blocks(coalescer, event, origin);
    }
  }
  for (uint32_t slot = 0; slot < coalescer->window_size; slot++)
    close_touch(coalescer,
                &coalescer->window[(coalescer->next_slot + slot) % coalescer->window_size]);
  list->event_count = i;
  list->events = events;
  list->timings = coalescer->timings;
}

void cf_coalesce_burst(struct cf_coalescer *coalescer, const struct cf_burst *burst,
                       struct cf_touch_list *list) {
  coalescer->event_count = decode(coalescer, *burst, list->max_events);
  cf_objects_begin_burst(coalescer->objects, burst);
  fill_list(coalescer, list, coalescer->event_count);
}

void cf_coalesce_timed_rest(struct cf_coalescer *coalescer, struct cf_touch_list *rest) {
  uint32_t end = coalescer->event_count;
  while (end > rest->event_count && !coalescer->timings[end - 1])
    end--;
  fill_list(coalescer, rest, end);
}
