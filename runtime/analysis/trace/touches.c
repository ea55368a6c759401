/* A touch stays open for more accesses until a window of newer ones has passed, or two newer ones
 * have entered its cache set. It gets its owner when it closes, so an object that is revealed just
 * after its first access still owns that access. */
#include "analysis/trace/touches.h"

#include "analysis/trace/objects.h"
#include "support/numbers.h"

enum {
  MAX_WINDOW = 64,
  CACHE_LINES_PER_WINDOW_SLOT = 8,
  SETS = 64,
  MAX_BLOCK_BYTES = 64,
  /* Of a longer copy only the start is followed; it evicts as much as matters. */
  MAX_ACCESS_BYTES = 32768,
  /* Bounds the time that long copies and large objects can take. */
  MAX_BLOCKS_PER_TOUCH = 32,
};

#define NO_BLOCK UINT64_MAX

struct open_touch {
  uint64_t block; /* NO_BLOCK once closed */
  uint64_t bytes;
  struct cf_touch_origin origin;
  uint32_t first_byte;
};

struct cf_condenser {
  const struct cf_profile *profile;
  struct cf_arena *arena;
  struct cf_objects *objects;
  struct cf_event *events;
  uint32_t event_capacity;
  int64_t blocks_left; /* for accesses and objects that span several */
  uint32_t block_shift;
  struct cf_touch_list *list;
  uint32_t window_size, next_slot;
  struct open_touch window[MAX_WINDOW];
  uint8_t newest[SETS][2]; /* slots of the window */
};

uint32_t cf_block_shift(const struct cf_cache *cache) {
  return cf_floor_log2(CF_MIN(cache->line_bytes, MAX_BLOCK_BYTES));
}

static void append(struct cf_touch_list *list, const struct open_touch *open, uint64_t bytes,
                   uint32_t owner, int64_t offset_bytes) {
  if (list->count == list->capacity)
    return;
  list->origins[list->count] = open->origin;
  list->touches[list->count++] = (struct cf_touch){.bytes = bytes,
                                                   .block = open->block & CF_BLOCK_MASK,
                                                   .owner = owner,
                                                   .offset_bytes = offset_bytes};
}

static void close_touch(struct cf_condenser *condenser, struct open_touch *open) {
  if (open->block == NO_BLOCK)
    return;
  struct cf_touch_list *list = condenser->list;
  uint32_t first = list->count;
  uint64_t address = open->block << condenser->block_shift;
  struct cf_object owners[CF_MAX_OBJECTS_NEAR];
  uint32_t count =
      cf_objects_near(condenser->objects, address, 1U << condenser->block_shift, owners);
  uint64_t unowned = open->bytes;
  for (uint32_t i = 0; i < count; i++) {
    int64_t start = (int64_t)(owners[i].address - address);
    uint64_t bytes = unowned & cf_byte_range(start, start + owners[i].size_bytes);
    if (bytes && owners[i].struct_index < CF_NO_OWNER) {
      append(list, open, bytes, owners[i].struct_index, -start);
      unowned &= ~bytes;
    }
  }
  if (unowned)
    append(list, open, unowned, CF_NO_OWNER, 0);

  /* The owner of the first access goes first, and so takes the miss. */
  for (uint32_t i = first + 1; i < list->count; i++)
    if (list->touches[i].bytes >> open->first_byte & 1) {
      struct cf_touch leader = list->touches[i];
      list->touches[i] = list->touches[first];
      list->touches[first] = leader;
    }
  open->block = NO_BLOCK;
}

static struct open_touch *find_open(struct cf_condenser *condenser, uint64_t block) {
  const uint8_t *slots = condenser->newest[block % SETS];
  if (condenser->window[slots[0]].block == block)
    return &condenser->window[slots[0]];
  return condenser->window[slots[1]].block == block ? &condenser->window[slots[1]] : NULL;
}

static void close_touches_of(void *context, const struct cf_object *object) {
  struct cf_condenser *condenser = context;
  uint64_t first = object->address >> condenser->block_shift;
  uint64_t last = (object->address + object->size_bytes - 1) >> condenser->block_shift;
  for (uint64_t block = first; block <= CF_MIN(last, first + MAX_WINDOW); block++) {
    struct open_touch *open = find_open(condenser, block);
    if (open)
      close_touch(condenser, open);
  }
}

static void open_touch(struct cf_condenser *condenser, uint64_t block, uint64_t bytes,
                       struct cf_touch_origin origin) {
  uint32_t slot = condenser->next_slot;
  condenser->next_slot = slot + 1 == condenser->window_size ? 0 : slot + 1;
  close_touch(condenser, &condenser->window[slot]);
  condenser->window[slot] = (struct open_touch){block, bytes, origin, __builtin_ctzll(bytes)};
  uint8_t *slots = condenser->newest[block % SETS];
  slots[1] = slots[0];
  slots[0] = (uint8_t)slot;
}

static inline void touch_block(struct cf_condenser *condenser, uint64_t block, uint64_t bytes,
                               struct cf_touch_origin origin) {
  struct open_touch *open = find_open(condenser, block);
  if (open)
    open->bytes |= bytes;
  else
    open_touch(condenser, block, bytes, origin);
}

static void touch_blocks(struct cf_condenser *condenser, const struct cf_event *event,
                         struct cf_touch_origin origin) {
  int64_t block_bytes = INT64_C(1) << condenser->block_shift;
  uint64_t block = event->address >> condenser->block_shift;
  int64_t start = (int64_t)(event->address & (uint64_t)(block_bytes - 1));
  for (int64_t end = start + CF_MIN(event->size_bytes, MAX_ACCESS_BYTES); end > 0;
       end -= block_bytes, start = 0) {
    touch_block(condenser, block++, cf_byte_range(start, CF_MIN(end, block_bytes)), origin);
    condenser->blocks_left--;
  }
}

struct cf_condenser *cf_condenser_new(struct cf_arena *arena, const struct cf_profile *profile,
                                      const struct cf_cache *cache) {
  struct cf_condenser *condenser = CF_NEW(arena, struct cf_condenser, 1);
  condenser->profile = profile;
  condenser->arena = arena;
  condenser->objects = cf_objects_new(arena, profile, close_touches_of, condenser);
  condenser->block_shift = cf_block_shift(cache);
  uint32_t slots = cache->size_bytes / cache->line_bytes / CACHE_LINES_PER_WINDOW_SLOT;
  condenser->window_size = CF_MIN(CF_MAX(slots, 1), MAX_WINDOW);
  for (uint32_t slot = 0; slot < MAX_WINDOW; slot++)
    condenser->window[slot].block = NO_BLOCK;
  return condenser;
}

static uint32_t decode(struct cf_condenser *condenser, struct cf_burst burst, uint32_t max_events) {
  uint32_t *count = &burst.header.event_count;
  *count = CF_MIN(*count, max_events);
  if (*count > condenser->event_capacity) {
    condenser->event_capacity = CF_MAX(*count, 2 * condenser->event_capacity);
    condenser->events = CF_NEW(condenser->arena, struct cf_event, condenser->event_capacity);
  }
  return cf_burst_events(condenser->profile, &burst, condenser->events);
}

void cf_condense(struct cf_condenser *condenser, const struct cf_burst *burst,
                 struct cf_touch_list *list) {
  uint32_t count = decode(condenser, *burst, list->max_events);
  const struct cf_site *sites = condenser->profile->sites;
  const struct cf_event *events = condenser->events;
  uint32_t block_shift = condenser->block_shift;
  uint64_t block_bytes = UINT64_C(1) << block_shift;
  condenser->blocks_left = (int64_t)list->capacity * MAX_BLOCKS_PER_TOUCH;
  condenser->list = list;
  cf_objects_begin_burst(condenser->objects, burst);
  uint32_t i = 0;
  for (; i < count && list->count < list->capacity && condenser->blocks_left > 0; i++) {
    const struct cf_event *event = &events[i];
    const struct cf_site *site = &sites[event->site];
    if (site->struct_index != CF_NONE || site->kind == CF_SITE_FREE)
      condenser->blocks_left -= cf_objects_note(condenser->objects, event);
    if (site->kind > CF_SITE_UPDATE || !event->size_bytes)
      continue;
    struct cf_touch_origin origin = {i, event->site};
    uint64_t start = event->address & (block_bytes - 1);
    if (start + event->size_bytes <= block_bytes) {
      touch_block(condenser, event->address >> block_shift,
                  UINT64_MAX >> (64 - event->size_bytes) << start, origin);
    } else {
      touch_blocks(condenser, event, origin);
    }
  }
  for (uint32_t slot = 0; slot < condenser->window_size; slot++)
    close_touch(condenser,
                &condenser->window[(condenser->next_slot + slot) % condenser->window_size]);
  list->event_count = i;
}
