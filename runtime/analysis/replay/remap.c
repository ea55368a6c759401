#include "analysis/replay/remap.h"

#include "analysis/layout/layout.h"
#include "profile/allocator.h"
#include "support/bisect.h"
#include "support/numbers.h"

enum { MEMO_BITS = 11, RESIZED_REGIONS = 13 /* as many as the numbers of blocks allow */ };

/* Resized objects and members that moved out lie beyond all blocks of the trace, and apart. */
#define OUTSIDE_BLOCKS (INT64_C(1) << (CF_BLOCK_BITS + 1))
#define RESIZED_BLOCKS (INT64_C(1) << (CF_BLOCK_BITS + 2))

/* Bytes of a struct that move alike. */
struct segment {
  uint32_t end_bytes;  /* it starts where the one before ends */
  int64_t shift_bytes; /* if it is outside: the offset of the pointer to it, or 0 */
  bool is_outside;
  const struct cf_part *part; /* where objects in it move their own members */
};

/* Where a struct's bytes go. Padding goes with the member before it. */
struct mapping {
  struct segment *segments; /* null where nothing moves */
  uint32_t segment_count;
  bool is_known;
};

/* A loop touches each of its objects in the same few ways. */
struct memo {
  uint64_t bytes;
  uint32_t owner;
  int32_t offset_bytes;
  struct cf_new_blocks new_blocks;
};

struct cf_remap {
  struct cf_arena *arena;
  const struct cf_trace *trace;
  const struct cf_change *changes;
  struct mapping *mappings;         /* per struct */
  struct cf_new_blocks *new_blocks; /* being filled */
  struct cf_new_blocks of_resized;
  struct memo memos[1 << MEMO_BITS];
};

/* Bytes of an object, and where the object now lies, counted from the touch's block. */
struct moved_bytes {
  uint64_t bytes;
  int64_t offset; /* of bit 0 in the object */
  int64_t address, outside_address;
};

bool cf_is_moved_out(int32_t distance_blocks) {
  return distance_blocks > OUTSIDE_BLOCKS - CF_MAX_OBJECT_BYTES &&
         distance_blocks < OUTSIDE_BLOCKS + CF_MAX_OBJECT_BYTES;
}

struct cf_remap *cf_remap_new(struct cf_arena *arena, const struct cf_trace *trace,
                              const struct cf_change *changes) {
  struct cf_remap *remap = CF_NEW(arena, struct cf_remap, 1);
  remap->arena = arena;
  remap->trace = trace;
  remap->changes = changes;
  remap->mappings = CF_NEW(arena, struct mapping, trace->profile->struct_count);
  return remap;
}

static void add_segment(struct cf_remap *remap, struct mapping *mapping, uint32_t start_bytes,
                        struct segment segment) {
  if (mapping->segment_count) {
    struct segment *last = &mapping->segments[mapping->segment_count - 1];
    if (!last->part && !segment.part && last->shift_bytes == segment.shift_bytes &&
        last->is_outside == segment.is_outside)
      return;
    last->end_bytes = start_bytes;
  }
  CF_APPEND(remap->arena, mapping->segments, mapping->segment_count, segment);
}

static void map_members(struct cf_remap *remap, uint32_t struct_index, struct mapping *mapping) {
  const struct cf_struct *record = &remap->trace->profile->structs[struct_index];
  const struct cf_nesting *nesting = &remap->trace->nestings[struct_index];
  const struct cf_placement *placements = remap->changes[struct_index].placements;
  struct segment *segments = CF_NEW(remap->arena, struct segment, record->member_count);
  for (uint32_t i = 0; placements && i < record->member_count; i++) {
    struct segment *segment = &segments[placements[i].member];
    segment->is_outside = placements[i].offset_bits == CF_MOVED_OUT;
    if (segment->is_outside)
      segment->shift_bytes = remap->changes[struct_index].pointer_offset_bytes;
    else
      segment->shift_bytes = (int64_t)(placements[i].offset_bits / 8) -
                             (int64_t)cf_member_start(&record->members[placements[i].member]);
  }
  for (const struct cf_part *part = nesting->parts;
       part && part < nesting->parts + nesting->part_count; part++)
    if (part->struct_index != CF_NONE && remap->mappings[part->struct_index].segments)
      segments[part->member].part = part;
  uint64_t covered = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    uint64_t start = cf_member_start(&record->members[i]);
    segments[i].end_bytes = nesting->size_bytes;
    if (record->members[i].size_bits && start >= covered && start < nesting->size_bytes) {
      add_segment(remap, mapping, (uint32_t)start, segments[i]);
      covered = start + 1;
    }
  }
}

static const struct mapping *mapping_of(struct cf_remap *remap, uint32_t struct_index,
                                        uint32_t depth) {
  struct mapping *mapping = &remap->mappings[struct_index];
  if (mapping->is_known || depth == CF_MAX_NESTING_DEPTH)
    return mapping;
  mapping->is_known = true;
  const struct cf_nesting *nesting = &remap->trace->nestings[struct_index];
  bool moves = remap->changes[struct_index].placements;
  for (uint32_t i = 0; i < nesting->part_count; i++)
    if (nesting->parts[i].struct_index != CF_NONE)
      moves |= mapping_of(remap, nesting->parts[i].struct_index, depth + 1)->segments != NULL;
  if (moves) {
    /* Published only when whole, so that a struct that holds itself is not followed into itself. */
    struct mapping built = {.is_known = true};
    map_members(remap, struct_index, &built);
    *mapping = built;
  }
  return mapping;
}

static void add_block(struct cf_remap *remap, int64_t address) {
  struct cf_new_blocks *new_blocks = remap->new_blocks;
  int32_t block = (int32_t)(address >> remap->trace->block_shift);
  for (uint32_t i = 0; i < new_blocks->count; i++)
    if (new_blocks->blocks[i] == block)
      return;
  if (new_blocks->count < CF_MAX_NEW_BLOCKS)
    new_blocks->blocks[new_blocks->count++] = block;
}

/* Bit 0 of `bytes` is at the address. */
static void add_blocks(struct cf_remap *remap, int64_t address, uint64_t bytes) {
  add_block(remap, address + __builtin_ctzll(bytes));
  add_block(remap, address + 63 - __builtin_clzll(bytes));
}

static bool ends_by(const void *segment, const void *offset) {
  return ((const struct segment *)segment)->end_bytes <= *(const int64_t *)offset;
}

/* The last segment also takes whatever lies beyond it. */
static uint32_t segment_at(const struct mapping *mapping, int64_t offset) {
  return cf_count_before(mapping->segments, mapping->segment_count - 1, sizeof *mapping->segments,
                         ends_by, &offset);
}

static void move_object(struct cf_remap *remap, const struct mapping *mapping,
                        struct moved_bytes moved, uint32_t depth);

static void move_elements(struct cf_remap *remap, const struct cf_part *part,
                          struct moved_bytes moved, uint32_t depth) {
  const struct cf_nesting *nestings = remap->trace->nestings;
  while (moved.bytes) {
    int64_t first = CF_MAX(moved.offset + __builtin_ctzll(moved.bytes), (int64_t)part->start_bytes);
    int64_t start = cf_element_start(nestings, part, (uint32_t)first);
    uint64_t element =
        cf_byte_range(0, start + nestings[part->struct_index].size_bytes - moved.offset);
    move_object(remap, &remap->mappings[part->struct_index],
                (struct moved_bytes){moved.bytes & element, moved.offset - start,
                                     moved.address + start, moved.outside_address + start},
                depth + 1);
    moved.bytes &= ~element;
  }
}

static void move_object(struct cf_remap *remap, const struct mapping *mapping,
                        struct moved_bytes moved, uint32_t depth) {
  uint64_t left = moved.bytes;
  for (uint32_t i = segment_at(mapping, moved.offset + __builtin_ctzll(left));
       left && i < mapping->segment_count; i++) {
    const struct segment *segment = &mapping->segments[i];
    uint64_t bytes = left & cf_byte_range(0, segment->end_bytes - moved.offset);
    if (!bytes)
      continue;
    left &= ~bytes;
    int64_t address =
        segment->is_outside ? moved.outside_address : moved.address + segment->shift_bytes;
    if (segment->is_outside && segment->shift_bytes)
      add_block(remap, moved.address + segment->shift_bytes);
    if (segment->part && depth < CF_MAX_NESTING_DEPTH)
      move_elements(remap, segment->part,
                    (struct moved_bytes){bytes, moved.offset, address, moved.outside_address},
                    depth);
    else
      add_blocks(remap, address + moved.offset, bytes);
  }
}

/* The touch's object now starts at `address`, counted from the touch's block. */
static const struct cf_new_blocks *move_touch(struct cf_remap *remap, const struct cf_touch *touch,
                                              int64_t address, struct cf_new_blocks *new_blocks) {
  int64_t outside_address = (OUTSIDE_BLOCKS << remap->trace->block_shift) - touch->offset_bytes;
  remap->new_blocks = new_blocks;
  new_blocks->count = 0;
  move_object(remap, &remap->mappings[touch->owner],
              (struct moved_bytes){touch->bytes, touch->offset_bytes, address, outside_address}, 0);
  return new_blocks;
}

static bool moves_objects(const struct cf_change *change) {
  return change->stride_bytes != change->new_stride_bytes || change->slots ||
         change->starts_on_line;
}

/* The array's start is unknown; malloc's large blocks start one alignment unit into a line. */
static int64_t resized_address(const struct cf_remap *remap, const struct cf_change *change,
                               const struct cf_touch *touch) {
  const struct cf_trace *trace = remap->trace;
  int64_t start = (RESIZED_BLOCKS + change->struct_index % RESIZED_REGIONS * OUTSIDE_BLOCKS)
                  << trace->block_shift;
  if (!change->starts_on_line)
    start += CF_MAX(trace->profile->structs[touch->owner].align_bytes, CF_MALLOC_ALIGN_BYTES);
  int64_t block_address = cf_block_address(trace, touch);
  int64_t index = change->slots ? change->slots[touch - trace->touches]
                                : (block_address - touch->offset_bytes) / change->stride_bytes;
  return start + index * change->new_stride_bytes - block_address;
}

const struct cf_new_blocks *cf_remap_touch(struct cf_remap *remap, const struct cf_touch *touch) {
  uint32_t owner = touch->owner;
  if (owner == CF_NO_OWNER)
    return NULL;
  if (!remap->mappings[owner].is_known)
    mapping_of(remap, owner, 0);
  if (!remap->mappings[owner].segments)
    return NULL;
  const struct cf_change *change = &remap->changes[remap->trace->nestings[owner].filled_by];
  if (!moves_objects(change))
    change = &remap->changes[owner];
  if (moves_objects(change))
    return move_touch(remap, touch, resized_address(remap, change, touch), &remap->of_resized);

  int32_t offset_bytes = (int32_t)touch->offset_bytes;
  /* Any mix of the three will do. */
  uint64_t hash = (touch->bytes * CF_GOLDEN_RATIO >> 20) + (uint64_t)offset_bytes * 64 + owner;
  struct memo *memo = &remap->memos[hash * CF_GOLDEN_RATIO >> (64 - MEMO_BITS)];
  if (memo->bytes == touch->bytes && memo->owner == owner && memo->offset_bytes == offset_bytes)
    return &memo->new_blocks;
  *memo = (struct memo){.bytes = touch->bytes, .owner = owner, .offset_bytes = offset_bytes};
  return move_touch(remap, touch, -offset_bytes, &memo->new_blocks);
}
