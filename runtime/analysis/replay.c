#include "analysis/replay.h"

#include "analysis/layout.h"
#include "analysis/simulator.h"
#include "analysis/stride.h"
#include "support/numbers.h"

enum {
  MIN_STRETCHES = 12,
  MIN_SAMPLED_SAVING = 24,
  /* A saving is steady if it is this many standard errors above none. */
  STANDARD_ERRORS = 2,
};

/* Resized objects and members that moved out get address spaces of their own. */
#define RESIZED_SPACE (INT64_C(1) << 33)
#define OUTSIDE_SPACE (INT64_C(1) << 32)

/* Bytes of a struct that move alike. */
struct segment {
  uint32_t end_bytes; /* it starts where the one before ends */
  int64_t shift_bytes;
  bool is_outside;
  const struct cf_part *part; /* where objects in it move their own members */
};

/* Where a struct's bytes go. Padding goes with the member before it. */
struct mapping {
  struct segment *segments; /* null where nothing moves */
  uint32_t segment_count;
  bool is_known;
};

struct cf_replay {
  struct cf_arena *arena;
  const struct cf_trace *trace;
  struct cf_simulator simulator;
  uint32_t stretch_step;
  double scale;              /* makes up for the stretches that are left out */
  struct cf_change *changes; /* per struct; without placements where there is none */
  struct cf_change tried;
  uint32_t *kept_misses, *tried_misses; /* per stretch */
  /* During a run. */
  struct cf_arena scratch;
  struct mapping *mappings; /* per struct */
  uint32_t last_line, misses;
};

static const struct cf_change *change_of(const struct cf_replay *replay, uint32_t struct_index) {
  return replay->tried.placements && replay->tried.struct_index == struct_index
             ? &replay->tried
             : &replay->changes[struct_index];
}

static void add_segment(struct cf_replay *replay, struct mapping *mapping, uint32_t start_bytes,
                        struct segment segment) {
  if (mapping->segment_count) {
    struct segment *last = &mapping->segments[mapping->segment_count - 1];
    if (!last->part && !segment.part && last->shift_bytes == segment.shift_bytes &&
        last->is_outside == segment.is_outside)
      return;
    last->end_bytes = start_bytes;
  }
  CF_APPEND(&replay->scratch, mapping->segments, mapping->segment_count, segment);
}

static void map_members(struct cf_replay *replay, uint32_t struct_index, struct mapping *mapping) {
  const struct cf_struct *record = &replay->trace->profile->structs[struct_index];
  const struct cf_nesting *nesting = &replay->trace->nestings[struct_index];
  const struct cf_placement *placements = change_of(replay, struct_index)->placements;
  struct segment *segments = CF_NEW(&replay->scratch, struct segment, record->member_count);
  for (uint32_t i = 0; placements && i < record->member_count; i++) {
    struct segment *segment = &segments[placements[i].member];
    segment->is_outside = placements[i].offset_bits == CF_MOVED_OUT;
    if (!segment->is_outside)
      segment->shift_bytes = (int64_t)(placements[i].offset_bits / 8) -
                             (int64_t)cf_member_start(&record->members[placements[i].member]);
  }
  for (const struct cf_part *part = nesting->parts;
       part && part < nesting->parts + nesting->part_count; part++)
    if (part->struct_index != CF_NONE && replay->mappings[part->struct_index].segments)
      segments[part->member].part = part;
  uint64_t covered = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    uint64_t start = cf_member_start(&record->members[i]);
    segments[i].end_bytes = nesting->size_bytes;
    if (record->members[i].size_bits && start >= covered && start < nesting->size_bytes) {
      add_segment(replay, mapping, (uint32_t)start, segments[i]);
      covered = start + 1;
    }
  }
}

static const struct mapping *mapping_of(struct cf_replay *replay, uint32_t struct_index,
                                        uint32_t depth) {
  struct mapping *mapping = &replay->mappings[struct_index];
  if (mapping->is_known || depth == CF_MAX_NESTING_DEPTH)
    return mapping;
  mapping->is_known = true;
  const struct cf_nesting *nesting = &replay->trace->nestings[struct_index];
  bool moves = change_of(replay, struct_index)->placements;
  for (uint32_t i = 0; i < nesting->part_count; i++)
    if (nesting->parts[i].struct_index != CF_NONE)
      moves |= mapping_of(replay, nesting->parts[i].struct_index, depth + 1)->segments != NULL;
  if (moves) {
    /* Published only when whole, so that a struct that holds itself is not followed into itself. */
    struct mapping built = {.is_known = true};
    map_members(replay, struct_index, &built);
    *mapping = built;
  }
  return mapping;
}

static inline void use_address(struct cf_replay *replay, int64_t address) {
  uint32_t line = (uint32_t)((uint64_t)address >> replay->trace->line_shift) & INT32_MAX;
  if (line != replay->last_line)
    replay->misses += cf_simulator_misses(&replay->simulator, line);
  replay->last_line = line;
}

/* Bit 0 of `bytes` is at the address. */
static inline void use_bytes(struct cf_replay *replay, int64_t address, uint64_t bytes) {
  use_address(replay, address + __builtin_ctzll(bytes));
  use_address(replay, address + 63 - __builtin_clzll(bytes));
}

/* Bytes of an object, and where the object now lies. */
struct moved_bytes {
  uint64_t bytes;
  int64_t offset; /* of bit 0 in the object */
  int64_t address, outside_address;
};

static uint32_t segment_at(const struct mapping *mapping, int64_t offset) {
  uint32_t low = 0;
  for (uint32_t count = mapping->segment_count; count > 1;) {
    uint32_t half = count / 2;
    low += mapping->segments[low + half - 1].end_bytes <= offset ? half : 0;
    count -= half;
  }
  return low;
}

static void use_moved(struct cf_replay *replay, const struct mapping *mapping,
                      struct moved_bytes moved, uint32_t depth);

static void use_elements(struct cf_replay *replay, const struct cf_part *part,
                         struct moved_bytes moved, uint32_t depth) {
  const struct cf_nesting *nestings = replay->trace->nestings;
  while (moved.bytes) {
    int64_t first = CF_MAX(moved.offset + __builtin_ctzll(moved.bytes), (int64_t)part->start_bytes);
    int64_t start = cf_element_start(nestings, part, (uint32_t)first);
    uint64_t element =
        cf_byte_range(0, start + nestings[part->struct_index].size_bytes - moved.offset);
    use_moved(replay, &replay->mappings[part->struct_index],
              (struct moved_bytes){moved.bytes & element, moved.offset - start,
                                   moved.address + start, moved.outside_address + start},
              depth + 1);
    moved.bytes &= ~element;
  }
}

static void use_moved(struct cf_replay *replay, const struct mapping *mapping,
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
    if (segment->part && depth < CF_MAX_NESTING_DEPTH)
      use_elements(replay, segment->part,
                   (struct moved_bytes){bytes, moved.offset, address, moved.outside_address},
                   depth);
    else
      use_bytes(replay, address + moved.offset, bytes);
  }
}

/* The array's start is unknown; large allocations start one step into a line. */
static int64_t resized_address(const struct cf_change *change, const struct cf_struct *record,
                               int64_t address) {
  return RESIZED_SPACE + CF_MAX(record->align_bytes, CF_MALLOC_ALIGN_BYTES) +
         address / change->stride_bytes * change->new_stride_bytes;
}

static void use_touch(struct cf_replay *replay, const struct cf_touch *touch) {
  int64_t block_address = cf_block_address(replay->trace, touch);
  const struct mapping *mapping = NULL;
  if (touch->owner != CF_NO_OWNER) {
    mapping = &replay->mappings[touch->owner];
    if (!mapping->is_known)
      mapping_of(replay, touch->owner, 0);
  }
  if (!mapping || !mapping->segments) {
    use_address(replay, block_address);
    return;
  }
  int64_t address = block_address - touch->offset_bytes;
  struct moved_bytes moved = {touch->bytes, touch->offset_bytes, address, OUTSIDE_SPACE + address};
  const struct cf_change *change = change_of(replay, touch->owner);
  if (change->stride_bytes != change->new_stride_bytes)
    moved.address =
        resized_address(change, &replay->trace->profile->structs[touch->owner], address);
  use_moved(replay, mapping, moved, 0);
}

static void run(struct cf_replay *replay, uint32_t *misses) {
  const struct cf_trace *trace = replay->trace;
  replay->mappings = CF_NEW(&replay->scratch, struct mapping, trace->profile->struct_count);
  replay->last_line = UINT32_MAX;
  cf_simulator_empty(&replay->simulator);
  for (uint32_t i = 0; i < trace->stretch_count; i += replay->stretch_step) {
    const struct cf_stretch *stretch = &trace->stretches[i];
    for (uint32_t index = stretch->first; index < stretch->end; index++) {
      if (index == stretch->first_counted)
        replay->misses = 0;
      use_touch(replay, &trace->touches[index]);
    }
    misses[i] = stretch->first_counted < stretch->end ? replay->misses : 0;
  }
  cf_arena_release(&replay->scratch);
}

struct cf_replay *cf_replay_new(struct cf_arena *arena, const struct cf_trace *trace,
                                uint32_t trial_count, uint64_t max_touches) {
  struct cf_replay *replay = CF_NEW(arena, struct cf_replay, 1);
  uint64_t step = (uint64_t)trace->touch_count * trial_count / max_touches + 1;
  *replay = (struct cf_replay){
      .arena = arena,
      .trace = trace,
      .simulator = cf_simulator_new(arena, &trace->cache),
      .stretch_step = (uint32_t)CF_MIN(step, CF_MAX(trace->stretch_count / MIN_STRETCHES, 1)),
      .changes = CF_NEW(arena, struct cf_change, trace->profile->struct_count),
      .kept_misses = CF_NEW(arena, uint32_t, trace->stretch_count),
      .tried_misses = CF_NEW(arena, uint32_t, trace->stretch_count),
      .scratch = cf_arena_scratch(arena),
  };
  if (replay->stretch_step > 1)
    run(replay, replay->kept_misses);
  else
    for (uint32_t i = 0; i < trace->stretch_count; i++)
      replay->kept_misses[i] = trace->stretches[i].misses;
  double misses = 0;
  for (uint32_t i = 0; i < trace->stretch_count; i += replay->stretch_step)
    misses += replay->kept_misses[i] * trace->stretches[i].weight;
  replay->scale = misses > 0 ? trace->misses / misses : 1;
  return replay;
}

struct cf_saving cf_replay_try(struct cf_replay *replay, const struct cf_change *change) {
  replay->tried = *change;
  run(replay, replay->tried_misses);
  int64_t sampled = 0;
  double sum = 0;
  double squares = 0;
  for (uint32_t i = 0; i < replay->trace->stretch_count; i += replay->stretch_step) {
    int64_t saved = (int64_t)replay->kept_misses[i] - replay->tried_misses[i];
    double scaled = (double)saved * replay->trace->stretches[i].weight;
    sampled += saved;
    sum += scaled;
    squares += scaled * scaled;
  }
  return (struct cf_saving){sum * replay->scale,
                            sampled >= MIN_SAMPLED_SAVING && sum > 0 &&
                                sum * sum > STANDARD_ERRORS * STANDARD_ERRORS * squares};
}

void cf_replay_keep(struct cf_replay *replay) {
  replay->changes[replay->tried.struct_index] = replay->tried;
  memcpy(replay->kept_misses, replay->tried_misses,
         replay->trace->stretch_count * sizeof *replay->kept_misses);
}
