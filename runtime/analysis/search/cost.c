/* Walks through the used and the cached bytes of a layout by rising address, and counts the lines
 * that hold a used byte and no cached one. With 64-byte lines, for a visit that uses the bytes at
 * 0, 8 and 56:
 *
 *   distance from the byte before       0    8   48
 *   offset in its line, starting at 0   0    8   56    one line
 *   the same, starting at 16           16   24    8    two: 8 is less than the distance
 *
 * The distances depend on the layout alone, so one walk serves many patterns at once, each as one
 * element of a SIMD vector. */
#include "analysis/search/cost.h"

#include "analysis/layout/layout.h"
#include "analysis/search/patterns.h"
#include "analysis/search/thresholds.h"
#include "support/numbers.h"

/* An offset within a line must fit a signed byte, so longer lines are measured in larger units. */
enum { MAX_EXACT_LINE_SHIFT = 7 };

typedef uint8_t byte_vector __attribute__((vector_size(CF_PATTERNS_PER_VECTOR), aligned(16)));
typedef int8_t signed_byte_vector __attribute__((vector_size(CF_PATTERNS_PER_VECTOR), aligned(16)));

/* Whose byte it is. The objects next to the visited one can keep its first and last lines cached.
 */
enum owner { PREVIOUS_OBJECT, VISITED_OBJECT, NEXT_OBJECT, OWNER_COUNT };

/* A byte of a member that some visit uses or finds cached. */
struct member_byte {
  uint64_t offset_bits;      /* in the member */
  const byte_vector *states; /* per pattern: CF_PIECE_USED, CF_PIECE_CACHED or 0 */
};

struct member_bytes {
  struct member_byte *items;
  uint32_t *first; /* per member, where its items start; and one more for the end */
  uint32_t count;
};

/* From one such byte of a layout to the next. */
struct step {
  const byte_vector *states;
  uint8_t distance;      /* modulo 256 */
  int8_t new_line_up_to; /* a step that ends at or below this offset has entered a new line */
};

/* A search comes back to the same orders, and many differ only in members that no visit uses. */
struct memo {
  uint64_t hash; /* of the offsets that matter */
  double cost;
};

struct cf_cost_model {
  const struct cf_struct *record;
  uint32_t line_bytes;
  uint32_t offset_shift; /* from bytes to the units of the walk */
  uint32_t stride_bytes;
  uint32_t vector_count;
  byte_vector *line_offsets; /* per pattern, where in a line the object starts */
  const byte_vector *head_states, *tail_states;
  float *weights; /* per pattern, as a share of total_weight */
  double total_weight;
  double *hotness;
  struct member_bytes owners[OWNER_COUNT];
  struct step *steps;
  uint64_t *member_keys; /* for the hash; 0 for a member that no visit uses */
  struct memo *memos;    /* or null */
  uint32_t memo_bits;
};

struct builder {
  struct cf_arena *arena;
  struct cf_cost_model *model;
  const struct cf_visits *visits;
  struct cf_patterns patterns;
};

static uint8_t state_of(uint8_t uses, enum owner owner) {
  if (owner == VISITED_OBJECT)
    return uses & (CF_PIECE_USED | CF_PIECE_CACHED);
  return uses & (owner == PREVIOUS_OBJECT ? CF_PIECE_BEFORE : CF_PIECE_AFTER) ? CF_PIECE_CACHED : 0;
}

/* Null where no visit has any use for the piece. */
static const byte_vector *states_of(const struct builder *builder, uint32_t piece,
                                    enum owner owner) {
  uint8_t *states = NULL;
  for (uint32_t pattern = 0; pattern < builder->patterns.count; pattern++) {
    uint8_t value = state_of(builder->patterns.visits[pattern].uses[piece], owner);
    if (value && !states)
      states = (uint8_t *)CF_NEW(builder->arena, byte_vector, builder->model->vector_count);
    if (value)
      states[pattern] = value;
  }
  return (const byte_vector *)states;
}

/* A byte between two with the same states adds nothing if those are at most a line apart. */
static void add_byte(const struct builder *builder, struct member_bytes *bytes, uint32_t member,
                     struct member_byte byte) {
  const struct cf_cost_model *model = builder->model;
  if (bytes->count - bytes->first[member] >= 2) {
    struct member_byte *last = &bytes->items[bytes->count - 1];
    size_t size_bytes = model->vector_count * sizeof(byte_vector);
    if ((byte.offset_bits - last[-1].offset_bits) / 8 <= model->line_bytes &&
        !memcmp(byte.states, last->states, size_bytes) &&
        !memcmp(byte.states, last[-1].states, size_bytes)) {
      *last = byte;
      return;
    }
  }
  CF_APPEND(builder->arena, bytes->items, bytes->count, byte);
}

static void add_piece(const struct builder *builder, struct member_bytes *bytes, uint32_t index,
                      enum owner owner) {
  const struct cf_piece *piece = &builder->visits->pieces[index];
  const struct cf_member *member = &builder->model->record->members[piece->member];
  const byte_vector *states = states_of(builder, index, owner);
  if (!states)
    return;
  uint32_t first = piece->start_bytes - (uint32_t)cf_member_start(member);
  uint32_t last = first + (piece->end_bytes - piece->start_bytes) - 1;
  if (member->flags & CF_MEMBER_BIT_FIELD) {
    if (first == 0) {
      add_byte(builder, bytes, piece->member, (struct member_byte){0, states});
      add_byte(builder, bytes, piece->member, (struct member_byte){member->size_bits - 1, states});
    }
    return;
  }
  add_byte(builder, bytes, piece->member, (struct member_byte){(uint64_t)first * 8, states});
  if (first / member->align_bytes != last / member->align_bytes)
    add_byte(builder, bytes, piece->member, (struct member_byte){(uint64_t)last * 8, states});
}

static void add_owner(const struct builder *builder, enum owner owner) {
  const struct cf_visits *visits = builder->visits;
  uint32_t member_count = visits->record->member_count;
  struct member_bytes *bytes = &builder->model->owners[owner];
  bytes->first = CF_NEW(builder->arena, uint32_t, (size_t)member_count + 1);
  if (owner != VISITED_OBJECT && !builder->patterns.stride_bytes)
    return;
  for (uint32_t member = 0, piece = 0; member < member_count; member++) {
    for (; piece < visits->piece_count && visits->pieces[piece].member == member; piece++)
      add_piece(builder, bytes, piece, owner);
    bytes->first[member + 1] = bytes->count;
  }
}

static void add_pattern_vectors(const struct builder *builder) {
  struct cf_cost_model *model = builder->model;
  byte_vector *head = CF_NEW(builder->arena, byte_vector, model->vector_count);
  byte_vector *tail = CF_NEW(builder->arena, byte_vector, model->vector_count);
  model->head_states = head;
  model->tail_states = tail;
  model->line_offsets = CF_NEW(builder->arena, byte_vector, model->vector_count);
  model->weights =
      CF_NEW(builder->arena, float, (size_t)model->vector_count *CF_PATTERNS_PER_VECTOR);
  for (uint32_t pattern = 0; pattern < builder->patterns.count; pattern++)
    model->total_weight += builder->patterns.visits[pattern].weight;
  for (uint32_t pattern = 0; pattern < builder->patterns.count; pattern++) {
    const struct cf_visit *visit = &builder->patterns.visits[pattern];
    ((uint8_t *)head)[pattern] = visit->head_is_cached ? CF_PIECE_CACHED : 0;
    ((uint8_t *)tail)[pattern] = visit->tail_is_cached ? CF_PIECE_CACHED : 0;
    ((uint8_t *)model->line_offsets)[pattern] =
        (uint8_t)(visit->line_offset_bytes >> model->offset_shift);
    model->weights[pattern] = (float)(visit->weight / model->total_weight);
  }
}

static void add_hotness(const struct builder *builder) {
  const struct cf_visits *visits = builder->visits;
  double *hotness = CF_NEW(builder->arena, double, visits->record->member_count);
  for (uint32_t pattern = 0; pattern < builder->patterns.count; pattern++) {
    const struct cf_visit *visit = &builder->patterns.visits[pattern];
    uint32_t counted = CF_NONE;
    for (uint32_t i = 0; i < visits->piece_count; i++)
      if ((visit->uses[i] & CF_PIECE_USED) && visits->pieces[i].member != counted) {
        counted = visits->pieces[i].member;
        hotness[counted] += visit->weight;
      }
  }
  builder->model->hotness = hotness;
}

void cf_cost_add_memo(struct cf_arena *arena, struct cf_cost_model *model) {
  /* A small struct's search is over before it would pay for the pages of a large table. */
  model->memo_bits = CF_MIN(2 * cf_floor_log2(model->record->member_count + 1) + 1, MAX_MEMO_BITS);
  model->memos = CF_NEW(arena, struct memo, (size_t)1 << model->memo_bits);
  model->member_keys = CF_NEW(arena, uint64_t, model->record->member_count);
  for (const struct member_bytes *owner = model->owners; owner < model->owners + OWNER_COUNT;
       owner++)
    for (uint32_t member = 0; member < model->record->member_count; member++)
      if (owner->first[member + 1] > owner->first[member])
        model->member_keys[member] = cf_mix(member + UINT64_C(1));
}

struct cf_cost_model *cf_cost_model_new(struct cf_arena *arena, const struct cf_visits *visits,
                                        uint32_t line_bytes, uint32_t max_patterns) {
  struct cf_cost_model *model = CF_NEW(arena, struct cf_cost_model, 1);
  struct builder builder = {arena, model, visits, cf_find_patterns(arena, visits, max_patterns)};
  model->record = visits->record;
  model->line_bytes = line_bytes;
  model->offset_shift =
      CF_MAX(cf_floor_log2(line_bytes), MAX_EXACT_LINE_SHIFT) - MAX_EXACT_LINE_SHIFT;
  model->stride_bytes = builder.patterns.stride_bytes;
  model->vector_count =
      (builder.patterns.count + CF_PATTERNS_PER_VECTOR - 1) / CF_PATTERNS_PER_VECTOR;
  add_pattern_vectors(&builder);
  add_hotness(&builder);
  size_t most_steps = 2; /* the head and the tail */
  for (enum owner owner = PREVIOUS_OBJECT; owner < OWNER_COUNT; owner++) {
    add_owner(&builder, owner);
    most_steps += model->owners[owner].count;
  }
  model->steps = CF_NEW(arena, struct step, most_steps);
  return model;
}

/* The steps of one layout. Positions count from one line below the object's start. */
struct walk {
  struct step *end;
  int64_t position, line;
  uint32_t offset_shift;
};

static inline void add_step(struct walk *walk, int64_t offset_bytes, const byte_vector *states) {
  int64_t distance = CF_MAX((offset_bytes >> walk->offset_shift) + walk->line - walk->position, 0);
  walk->position += distance;
  *walk->end++ =
      (struct step){states, (uint8_t)distance, (int8_t)(CF_MIN(distance, walk->line) - 1)};
}

/* Adds the steps that some members have in an object at `base`, as far as they lie within a line
 * of the visited object. */
static inline void add_steps(struct walk *walk, const struct cf_cost_model *model, enum owner owner,
                             const struct cf_placement *placement, const struct cf_placement *end,
                             int64_t base) {
  const struct member_bytes bytes = model->owners[owner];
  int64_t lowest = -(int64_t)model->line_bytes;
  int64_t highest = (int64_t)model->record->size_bytes + model->line_bytes;
  for (; placement < end; placement++) {
    const struct member_byte *byte = bytes.items + bytes.first[placement->member];
    for (const struct member_byte *last = bytes.items + bytes.first[placement->member + 1];
         byte < last; byte++) {
      int64_t offset = base + (int64_t)((placement->offset_bits + byte->offset_bits) / 8);
      if (owner == NEXT_OBJECT && offset >= highest)
        return;
      if (owner != PREVIOUS_OBJECT || offset > lowest)
        add_step(walk, offset, byte->states);
    }
  }
}

/* Returns the end of the steps. */
static const struct step *list_steps(const struct cf_cost_model *model,
                                     const struct cf_placement *placements) {
  struct walk walk = {model->steps, 0, model->line_bytes >> model->offset_shift,
                      model->offset_shift};
  const struct cf_placement *end = placements + model->record->member_count;
  int64_t stride = model->stride_bytes;
  if (model->owners[PREVIOUS_OBJECT].count) {
    const struct cf_placement *near = end - 1;
    while (near > placements &&
           (!near->offset_bits || (int64_t)(near->offset_bits / 8) + model->line_bytes > stride))
      near--;
    add_steps(&walk, model, PREVIOUS_OBJECT, near, end, -stride);
  }
  add_step(&walk, 0, model->head_states);
  if (model->owners[VISITED_OBJECT].count)
    add_steps(&walk, model, VISITED_OBJECT, placements, end, 0);
  add_step(&walk, (int64_t)model->record->size_bytes - 1, model->tail_states);
  if (model->owners[NEXT_OBJECT].count)
    add_steps(&walk, model, NEXT_OBJECT, placements, end, stride);
  return walk.end;
}

/* The lines that one vector's patterns fetch, by weight. */
static float vector_cost(const struct cf_cost_model *model, const struct step *end,
                         uint32_t vector) {
  uint8_t line_mask = (uint8_t)((model->line_bytes >> model->offset_shift) - 1);
  byte_vector offsets = model->line_offsets[vector];
  byte_vector seen = {0}; /* the states met on the current line */
  byte_vector fetched = {0};
  for (const struct step *step = model->steps; step < end; step++) {
    offsets = (offsets + step->distance) & line_mask;
    byte_vector is_same_line = (byte_vector)((signed_byte_vector)offsets > step->new_line_up_to);
    fetched = __builtin_elementwise_add_sat(fetched, seen & ~is_same_line &
                                                         (byte_vector)(seen == CF_PIECE_USED));
    seen = (seen & is_same_line) | step->states[vector];
  }
  fetched = __builtin_elementwise_add_sat(fetched, seen & (byte_vector)(seen == CF_PIECE_USED));

  /* Several sums, so that the compiler can use vectors here too. */
  enum { PARTIAL_SUMS = 8 };
  float sums[PARTIAL_SUMS] = {0};
  const float *weights = model->weights + (size_t)vector * CF_PATTERNS_PER_VECTOR;
  uint8_t counts[CF_PATTERNS_PER_VECTOR];
  memcpy(counts, &fetched, sizeof counts);
  for (uint32_t first = 0; first < CF_PATTERNS_PER_VECTOR; first += PARTIAL_SUMS)
    for (uint32_t i = 0; i < PARTIAL_SUMS; i++)
      sums[i] += weights[first + i] * (float)counts[first + i];
  float sum = 0;
  for (uint32_t i = 0; i < PARTIAL_SUMS; i++)
    sum += sums[i];
  return sum;
}

static double count_misses(const struct cf_cost_model *model,
                           const struct cf_placement *placements) {
  const struct step *end = list_steps(model, placements);
  double share = 0;
  for (uint32_t vector = 0; vector < model->vector_count; vector++)
    share += vector_cost(model, end, vector);
  return share * model->total_weight;
}

double cf_cost(struct cf_cost_model *model, const struct cf_placement *placements) {
  if (!model->memos)
    return count_misses(model, placements);
  uint64_t hash = CF_GOLDEN_RATIO;
  for (uint32_t i = 0; i < model->record->member_count; i++)
    hash += model->member_keys[placements[i].member] * placements[i].offset_bits;
  struct memo *memo = &model->memos[hash >> (64 - model->memo_bits)];
  if (memo->hash != hash)
    *memo = (struct memo){hash, count_misses(model, placements)};
  return memo->cost;
}

double cf_member_hotness(const struct cf_cost_model *model, uint32_t member) {
  return model->hotness[member];
}

uint64_t cf_cost_instructions(const struct cf_cost_model *model) {
  uint64_t steps = model->owners[VISITED_OBJECT].count +
                   (model->owners[PREVIOUS_OBJECT].count + model->owners[NEXT_OBJECT].count) /
                       NEIGHBOUR_BYTES_PER_COST_STEP +
                   FIXED_COST_STEPS;
  return steps * (model->vector_count + 1) * INSTRUCTIONS_PER_COST_STEP;
}
