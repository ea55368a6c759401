/* A hash table from regions of memory to the objects that overlap them. When it is full it starts
 * again, and a crowded chain forgets its oldest. */
#include "analysis/trace/objects.h"

#include "analysis/layout/nesting.h"
#include "analysis/trace/thresholds.h"
#include "support/numbers.h"

enum {
  BUCKET_BITS = 16,
  BUCKETS = 1 << BUCKET_BITS,
  MAX_NODES = 1 << 17,
  RECENT_SLOTS = 256,
  OVERLAID_SLOTS = 2048,
  OVERLAID_SLOT_BYTES = 16, /* of memory, for each slot */
  ADDRESS_BITS = 48,
  STRUCT_BITS = 24,
  BUCKET_MULTIPLIER = 40503, /* 2^16 over the golden ratio */
};

/* One object in one region. Node 0 ends a chain. */
struct node {
  uint64_t address : ADDRESS_BITS;
  uint64_t burst : 16; /* the last that showed it */
  uint64_t struct_index : STRUCT_BITS;
  uint64_t size_bytes : 20;
  uint64_t next : 20;
};

/* How often objects of one struct were seen again in a later burst, and how often they ended. */
struct lifetimes {
  uint64_t survivors, endings;
};

/* An object that was noted lately. Noting it again changes nothing until the generation does. */
struct recent_object {
  uint64_t address;
  uint32_t struct_index, generation;
};

enum holding { NOT_HELD, HELD_AS_MEMBER, HELD_OVERLAID };

struct overlaid_slot {
  struct cf_object object;
  uint16_t burst;
};

struct cf_objects {
  const struct cf_profile *profile;
  const struct cf_nesting *nestings;
  cf_object_ending *ending;
  void *context;
  struct lifetimes *lifetimes; /* per struct */
  struct node *nodes;
  uint32_t *buckets;
  uint32_t node_count, first_free;
  uint32_t process, generation;
  uint16_t burst;
  struct recent_object recent[RECENT_SLOTS];
  struct overlaid_slot overlaid[OVERLAID_SLOTS];
};

struct regions {
  uint64_t first, last;
};

struct cf_objects *cf_objects_new(struct cf_arena *arena, const struct cf_profile *profile,
                                  cf_object_ending *ending, void *context) {
  struct cf_objects *objects = CF_NEW(arena, struct cf_objects, 1);
  objects->profile = profile;
  objects->nestings = cf_nesting_new(arena, profile);
  objects->ending = ending;
  objects->context = context;
  objects->lifetimes = CF_NEW(arena, struct lifetimes, profile->struct_count);
  objects->nodes = CF_NEW(arena, struct node, MAX_NODES);
  objects->buckets = CF_NEW(arena, uint32_t, BUCKETS);
  objects->node_count = 1;
  objects->generation = 1;
  return objects;
}

static void forget_all(struct cf_objects *objects) {
  if (objects->node_count > 1)
    memset(objects->buckets, 0, BUCKETS * sizeof *objects->buckets);
  objects->node_count = 1;
  objects->first_free = 0;
  objects->generation++;
}

void cf_objects_begin_burst(struct cf_objects *objects, const struct cf_burst *burst) {
  if (burst->process != objects->process)
    forget_all(objects);
  objects->process = burst->process;
  objects->burst++;
  objects->generation++;
}

static uint32_t *bucket_of(const struct cf_objects *objects, uint64_t region) {
  return &objects->buckets[(region + (region >> BUCKET_BITS) * BUCKET_MULTIPLIER) % BUCKETS];
}

static struct cf_object object_of(const struct node *node) {
  return (struct cf_object){node->address, node->size_bytes, node->struct_index};
}

static bool overlaps(const struct node *node, uint64_t address, uint32_t size_bytes) {
  return node->address < address + size_bytes &&
         address < (uint64_t)node->address + node->size_bytes;
}

static bool is_object(const struct node *node, const struct cf_object *object) {
  return node->address == object->address && node->struct_index == object->struct_index;
}

/* The object's regions around an address in it. */
static struct regions regions_of(const struct cf_object *object, uint64_t address) {
  uint64_t last_byte = object->address + object->size_bytes - 1;
  address = CF_MIN(CF_MAX(address, object->address), last_byte);
  uint64_t first_byte = address - CF_MIN(address - object->address, REGISTERED_RADIUS_BYTES);
  return (struct regions){first_byte / CF_OBJECT_REGION_BYTES,
                          CF_MIN(last_byte, address + REGISTERED_RADIUS_BYTES) /
                              CF_OBJECT_REGION_BYTES};
}

static bool is_system(const struct cf_objects *objects, const struct cf_object *object) {
  return objects->profile->structs[object->struct_index].flags & CF_STRUCT_SYSTEM;
}

/* Whether `inner` is `outer` or is embedded in it. */
static enum holding holding_of(const struct cf_objects *objects, const struct cf_object *outer,
                               const struct cf_object *inner) {
  if (inner->address < outer->address || inner->size_bytes > outer->size_bytes ||
      inner->address - outer->address >= outer->size_bytes)
    return NOT_HELD;
  uint32_t offset = (uint32_t)(inner->address - outer->address);
  uint32_t index = outer->struct_index;
  for (int depth = 0; depth < CF_MAX_NESTING_DEPTH; depth++) {
    if (offset == 0 && index == inner->struct_index)
      return HELD_AS_MEMBER;
    const struct cf_nesting *nesting = &objects->nestings[index];
    uint32_t found = cf_first_part_after(nesting, offset);
    if (found == nesting->part_count || nesting->parts[found].start_bytes > offset)
      return NOT_HELD;
    const struct cf_part *part = &nesting->parts[found];
    /* A library's node must not hide the user's struct that it stores. */
    if (part->struct_index == CF_NONE)
      return offset + inner->size_bytes <= part->end_bytes && !is_system(objects, outer)
                 ? HELD_OVERLAID
                 : NOT_HELD;
    offset -= cf_element_start(objects->nestings, part, offset);
    index = part->struct_index;
  }
  return NOT_HELD;
}

static uint32_t overlaid_slot_of(uint64_t address) {
  uint64_t unit = address / OVERLAID_SLOT_BYTES;
  return (unit + unit / OVERLAID_SLOTS * BUCKET_MULTIPLIER) % OVERLAID_SLOTS;
}

/* If `outer` holds `inner`, it stands for both from now on. An overlaid object is remembered. */
static bool absorbs(struct cf_objects *objects, const struct cf_object *outer,
                    const struct cf_object *inner) {
  enum holding holding = holding_of(objects, outer, inner);
  if (holding == HELD_OVERLAID && !is_system(objects, inner)) {
    uint64_t end = inner->address + CF_MIN(inner->size_bytes, MAX_OVERLAID_BYTES);
    for (uint64_t address = inner->address - inner->address % OVERLAID_SLOT_BYTES; address < end;
         address += OVERLAID_SLOT_BYTES)
      objects->overlaid[overlaid_slot_of(address)] = (struct overlaid_slot){*inner, objects->burst};
  }
  return holding != NOT_HELD;
}

static void remove_object(struct cf_objects *objects, const struct cf_object *object,
                          uint64_t address) {
  struct regions regions = regions_of(object, address);
  for (uint64_t region = regions.first; region <= regions.last; region++) {
    uint32_t *bucket = bucket_of(objects, region);
    struct node *previous = NULL;
    uint32_t index = *bucket;
    for (; index && !is_object(&objects->nodes[index], object); index = previous->next)
      previous = &objects->nodes[index];
    if (!index)
      continue;
    if (previous)
      previous->next = objects->nodes[index].next;
    else
      *bucket = objects->nodes[index].next;
    objects->nodes[index].next = objects->first_free;
    objects->first_free = index;
  }
}

static void end_object(struct cf_objects *objects, const struct cf_object *object,
                       uint64_t address) {
  if (objects->ending)
    objects->ending(objects->context, object);
  objects->lifetimes[object->struct_index].endings++;
  objects->generation++;
  remove_object(objects, object, address);
}

static void add_to_region(struct cf_objects *objects, const struct cf_object *object,
                          uint64_t region) {
  uint32_t *bucket = bucket_of(objects, region);
  uint32_t length = 0;
  for (uint32_t index = *bucket, next; index; index = next) {
    struct node *node = &objects->nodes[index];
    if (is_object(node, object)) {
      node->burst = objects->burst;
      return;
    }
    if (++length == CF_MAX_OBJECTS_NEAR - 1)
      node->next = 0;
    next = node->next;
  }
  if (!objects->first_free && objects->node_count == MAX_NODES)
    forget_all(objects);
  uint32_t index = objects->first_free ? objects->first_free : objects->node_count++;
  objects->first_free = objects->first_free ? objects->nodes[index].next : 0;
  objects->nodes[index] = (struct node){object->address, objects->burst, object->struct_index,
                                        object->size_bytes, *bucket};
  *bucket = index;
}

/* Removes the objects that lie inside the new one, and ends those that it replaces. */
static void clear_region(struct cf_objects *objects, const struct cf_object *object,
                         uint64_t region) {
  struct cf_object others[CF_MAX_OBJECTS_NEAR];
  uint32_t count = 0;
  for (uint32_t index = *bucket_of(objects, region); index; index = objects->nodes[index].next) {
    const struct node *node = &objects->nodes[index];
    if (overlaps(node, object->address, object->size_bytes) && !is_object(node, object))
      others[count++] = object_of(node);
  }
  for (uint32_t i = 0; i < count; i++)
    if (absorbs(objects, object, &others[i]))
      remove_object(objects, &others[i], region * CF_OBJECT_REGION_BYTES);
    else
      end_object(objects, &others[i], region * CF_OBJECT_REGION_BYTES);
}

static const struct node *node_at(const struct cf_objects *objects, uint64_t address) {
  uint32_t index = *bucket_of(objects, address / CF_OBJECT_REGION_BYTES);
  while (index && !overlaps(&objects->nodes[index], address, 1))
    index = objects->nodes[index].next;
  return index ? &objects->nodes[index] : NULL;
}

__attribute__((noinline)) static uint32_t
register_object(struct cf_objects *objects, struct cf_object object, uint64_t address) {
  address = CF_MIN(address, object.address + object.size_bytes - 1);
  const struct node *node = node_at(objects, address);
  bool may_overlap = true;
  if (node) {
    struct cf_object known = object_of(node);
    if (is_object(node, &object) || absorbs(objects, &known, &object)) {
      if (node->burst == objects->burst)
        return 0;
      objects->lifetimes[known.struct_index].survivors++;
      object = known;
      may_overlap = known.size_bytes > REGISTERED_RADIUS_BYTES;
    }
  }
  struct regions regions = regions_of(&object, address);
  for (uint64_t region = regions.first; region <= regions.last; region++) {
    if (may_overlap)
      clear_region(objects, &object, region);
    add_to_region(objects, &object, region);
  }
  return (uint32_t)(regions.last - regions.first + 1);
}

__attribute__((noinline)) static void release(struct cf_objects *objects, uint64_t address) {
  const struct node *node = node_at(objects, address);
  if (node && node->address == address) {
    struct cf_object object = object_of(node);
    end_object(objects, &object, address);
  }
}

/* Most events show an object that was noted lately, so all else is kept out of line. */
uint32_t cf_objects_note(struct cf_objects *objects, const struct cf_event *event) {
  const struct cf_site *site = &objects->profile->sites[event->site];
  if (site->kind == CF_SITE_FREE)
    release(objects, event->address);
  if (site->kind == CF_SITE_FREE || site->struct_index >> STRUCT_BITS)
    return 0;
  uint64_t address = event->address - site->offset_bytes;
  struct recent_object *recent =
      &objects->recent[((address + site->struct_index) * CF_GOLDEN_RATIO >> 32) % RECENT_SLOTS];
  if (recent->address == address && recent->struct_index == site->struct_index &&
      recent->generation == objects->generation)
    return 0;
  uint32_t size_bytes = objects->nestings[site->struct_index].size_bytes;
  if (!size_bytes || address >> ADDRESS_BITS)
    return 0;
  if (size_bytes <= REGISTERED_RADIUS_BYTES)
    *recent = (struct recent_object){address, site->struct_index, objects->generation};
  return register_object(objects, (struct cf_object){address, size_bytes, site->struct_index},
                         event->address);
}

uint32_t cf_objects_note_elements(struct cf_objects *objects, const struct cf_event *event) {
  const struct cf_site *site = &objects->profile->sites[event->site];
  if (site->struct_index >> STRUCT_BITS || site->offset_bytes || event->address >> ADDRESS_BITS)
    return 0;
  struct cf_object element = {event->address, objects->nestings[site->struct_index].size_bytes,
                              site->struct_index};
  /* Any other length is that of one object with a tail. */
  if (!element.size_bytes || event->size_bytes % element.size_bytes != 0)
    return 0;
  uint32_t regions = 0;
  uint64_t end = event->address + CF_MIN(event->size_bytes, MAX_ACCESS_BYTES);
  while ((element.address += element.size_bytes) < end)
    regions += register_object(objects, element, element.address);
  return regions;
}

bool cf_objects_find_overlaid(const struct cf_objects *objects, const struct cf_object *holder,
                              uint64_t address, struct cf_object *found) {
  const struct overlaid_slot *slot = &objects->overlaid[overlaid_slot_of(address)];
  *found = slot->object;
  return slot->burst == objects->burst && address - found->address < found->size_bytes &&
         holding_of(objects, holder, found) == HELD_OVERLAID;
}

static bool is_trusted(const struct cf_objects *objects, const struct node *node) {
  const struct lifetimes *lifetimes = &objects->lifetimes[node->struct_index];
  return node->burst == objects->burst ||
         lifetimes->endings * SURVIVORS_PER_ENDING <= lifetimes->survivors;
}

bool cf_objects_find(const struct cf_objects *objects, uint64_t address, struct cf_object *found) {
  const struct node *node = node_at(objects, address);
  if (!node || !is_trusted(objects, node))
    return false;
  *found = object_of(node);
  return true;
}

uint32_t cf_objects_near(const struct cf_objects *objects, uint64_t address, uint32_t size_bytes,
                         struct cf_object found[CF_MAX_OBJECTS_NEAR]) {
  uint32_t count = 0;
  uint32_t index = *bucket_of(objects, address / CF_OBJECT_REGION_BYTES);
  for (; index; index = objects->nodes[index].next) {
    const struct node *node = &objects->nodes[index];
    if (overlaps(node, address, size_bytes) && is_trusted(objects, node))
      found[count++] = object_of(node);
  }
  return count;
}
