/* A layout turns the used bytes into a rising list of points. One walk along it counts, for many
 * kinds of visit at once, the lines that hold a used point and no cached one. Each kind has a lane
 * of a vector. */
#include "analysis/search/cost.h"

#include "analysis/layout/layout.h"
#include "analysis/search/patterns.h"
#include "support/numbers.h"

enum {
  LANES = 32,
  /* A lane holds an offset within a line as a signed byte. Longer lines are measured coarsely. */
  MAX_LANE_LINE_SHIFT = 7,
  WORK_PER_POINT = 24,
  MAX_MEMO_BITS = 11,
};

typedef uint8_t lanes __attribute__((vector_size(LANES), aligned(16)));
typedef int8_t signed_lanes __attribute__((vector_size(LANES), aligned(16)));

/* Whose bytes a point is: the neighbour's below, the object's own, or the neighbour's above. */
enum side { BEFORE, OWN, AFTER, SIDE_COUNT };

/* A byte of a member. Its column gives, per lane, CF_PIECE_USED, CF_PIECE_CACHED or 0. */
struct mark {
  uint64_t offset_bits; /* in the member */
  const lanes *column;
};

struct marks {
  struct mark *marks;
  uint32_t *first; /* per member, and one more */
  uint32_t count;
};

struct point {
  const lanes *column;
  uint8_t step; /* from the point before, modulo 256 */
  int8_t reach; /* a lane that lands at or below this offset has entered a new line */
};

/* A search comes back to the same orders, and many differ only in members that no visit uses. */
struct memo {
  uint64_t hash; /* of the offsets that matter */
  double cost;
};

struct cf_cost_model {
  const struct cf_struct *record;
  uint32_t line_bytes, coarseness;
  uint32_t stride_bytes;
  uint32_t vector_count;
  lanes *line_offsets;
  const lanes *head_column, *tail_column;
  float *weights; /* per lane, as a share of total_weight */
  double total_weight;
  double *heats;
  struct marks sides[SIDE_COUNT];
  struct point *points;
  uint64_t *member_keys; /* 0 for a member without marks */
  struct memo *memos;
  uint32_t memo_bits;
};

struct builder {
  struct cf_arena *arena;
  struct cf_cost_model *model;
  const struct cf_visits *visits;
  struct cf_kinds kinds;
};

static uint8_t lane_value(uint8_t uses, enum side side) {
  if (side == OWN)
    return uses & (CF_PIECE_USED | CF_PIECE_CACHED);
  return uses & (side == BEFORE ? CF_PIECE_BEFORE : CF_PIECE_AFTER) ? CF_PIECE_CACHED : 0;
}

/* Null where no visit has any use for the piece. */
static const lanes *column_of(const struct builder *builder, uint32_t piece, enum side side) {
  uint8_t *column = NULL;
  for (uint32_t kind = 0; kind < builder->kinds.count; kind++) {
    uint8_t value = lane_value(builder->kinds.visits[kind].uses[piece], side);
    if (value && !column)
      column = (uint8_t *)CF_NEW(builder->arena, lanes, builder->model->vector_count);
    if (value)
      column[kind] = value;
  }
  return (const lanes *)column;
}

/* A mark between two like it adds nothing if those are at most a line apart. */
static void add_mark(const struct builder *builder, struct marks *marks, uint32_t member,
                     struct mark mark) {
  const struct cf_cost_model *model = builder->model;
  if (marks->count - marks->first[member] >= 2) {
    struct mark *last = &marks->marks[marks->count - 1];
    size_t bytes = model->vector_count * sizeof(lanes);
    if ((mark.offset_bits - last[-1].offset_bits) / 8 <= model->line_bytes &&
        !memcmp(mark.column, last->column, bytes) && !memcmp(mark.column, last[-1].column, bytes)) {
      *last = mark;
      return;
    }
  }
  CF_APPEND(builder->arena, marks->marks, marks->count, mark);
}

static void add_piece(const struct builder *builder, struct marks *marks, uint32_t index,
                      enum side side) {
  const struct cf_piece *piece = &builder->visits->pieces[index];
  const struct cf_member *member = &builder->model->record->members[piece->member];
  const lanes *column = column_of(builder, index, side);
  if (!column)
    return;
  uint32_t first = piece->start_bytes - (uint32_t)cf_member_start(member);
  uint32_t last = first + (piece->end_bytes - piece->start_bytes) - 1;
  if (member->flags & CF_MEMBER_BIT_FIELD) {
    if (first == 0) {
      add_mark(builder, marks, piece->member, (struct mark){0, column});
      add_mark(builder, marks, piece->member, (struct mark){member->size_bits - 1, column});
    }
    return;
  }
  add_mark(builder, marks, piece->member, (struct mark){(uint64_t)first * 8, column});
  if (first / member->align_bytes != last / member->align_bytes)
    add_mark(builder, marks, piece->member, (struct mark){(uint64_t)last * 8, column});
}

static void add_side(const struct builder *builder, enum side side) {
  const struct cf_visits *visits = builder->visits;
  uint32_t member_count = visits->record->member_count;
  struct marks *marks = &builder->model->sides[side];
  marks->first = CF_NEW(builder->arena, uint32_t, (size_t)member_count + 1);
  if (side != OWN && !builder->kinds.stride_bytes)
    return;
  for (uint32_t member = 0, piece = 0; member < member_count; member++) {
    for (; piece < visits->piece_count && visits->pieces[piece].member == member; piece++)
      add_piece(builder, marks, piece, side);
    marks->first[member + 1] = marks->count;
  }
}

static void add_lanes(const struct builder *builder) {
  struct cf_cost_model *model = builder->model;
  lanes *head = CF_NEW(builder->arena, lanes, model->vector_count);
  lanes *tail = CF_NEW(builder->arena, lanes, model->vector_count);
  model->head_column = head;
  model->tail_column = tail;
  model->line_offsets = CF_NEW(builder->arena, lanes, model->vector_count);
  model->weights = CF_NEW(builder->arena, float, (size_t)model->vector_count *LANES);
  for (uint32_t kind = 0; kind < builder->kinds.count; kind++)
    model->total_weight += builder->kinds.visits[kind].weight;
  for (uint32_t kind = 0; kind < builder->kinds.count; kind++) {
    const struct cf_visit *visit = &builder->kinds.visits[kind];
    ((uint8_t *)head)[kind] = visit->head_is_cached ? CF_PIECE_CACHED : 0;
    ((uint8_t *)tail)[kind] = visit->tail_is_cached ? CF_PIECE_CACHED : 0;
    ((uint8_t *)model->line_offsets)[kind] =
        (uint8_t)(visit->line_offset_bytes >> model->coarseness);
    model->weights[kind] = (float)(visit->weight / model->total_weight);
  }
}

static void add_heats(const struct builder *builder) {
  const struct cf_visits *visits = builder->visits;
  double *heats = CF_NEW(builder->arena, double, visits->record->member_count);
  for (uint32_t kind = 0; kind < builder->kinds.count; kind++) {
    const struct cf_visit *visit = &builder->kinds.visits[kind];
    uint32_t counted = CF_NONE;
    for (uint32_t i = 0; i < visits->piece_count; i++)
      if ((visit->uses[i] & CF_PIECE_USED) && visits->pieces[i].member != counted) {
        counted = visits->pieces[i].member;
        heats[counted] += visit->weight;
      }
  }
  builder->model->heats = heats;
}

static void add_memos(struct cf_arena *arena, struct cf_cost_model *model) {
  /* A small struct's search is over before it would pay for the pages of a large table. */
  model->memo_bits = CF_MIN(2 * cf_floor_log2(model->record->member_count + 1) + 1, MAX_MEMO_BITS);
  model->memos = CF_NEW(arena, struct memo, (size_t)1 << model->memo_bits);
  model->member_keys = CF_NEW(arena, uint64_t, model->record->member_count);
  for (const struct marks *side = model->sides; side < model->sides + SIDE_COUNT; side++)
    for (uint32_t member = 0; member < model->record->member_count; member++)
      if (side->first[member + 1] > side->first[member])
        model->member_keys[member] = cf_mix(member + UINT64_C(1));
}

struct cf_cost_model *cf_cost_model_new(struct cf_arena *arena, const struct cf_visits *visits,
                                        uint32_t line_bytes, uint32_t max_kinds) {
  struct cf_cost_model *model = CF_NEW(arena, struct cf_cost_model, 1);
  struct builder builder = {arena, model, visits,
                            cf_visit_kinds(arena, visits, line_bytes, max_kinds)};
  model->record = visits->record;
  model->line_bytes = line_bytes;
  model->coarseness = CF_MAX(cf_floor_log2(line_bytes), MAX_LANE_LINE_SHIFT) - MAX_LANE_LINE_SHIFT;
  model->stride_bytes = builder.kinds.stride_bytes;
  model->vector_count = (builder.kinds.count + LANES - 1) / LANES;
  add_lanes(&builder);
  add_heats(&builder);
  size_t most_points = 2; /* the head and the tail */
  for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
    add_side(&builder, side);
    most_points += model->sides[side].count;
  }
  model->points = CF_NEW(arena, struct point, most_points);
  add_memos(arena, model);
  return model;
}

/* The points of one layout. Positions count from one line below the object's start. */
struct path {
  struct point *end;
  int64_t position, line;
  uint32_t coarseness;
};

static inline void add_point(struct path *path, int64_t offset_bytes, const lanes *column) {
  int64_t step = CF_MAX((offset_bytes >> path->coarseness) + path->line - path->position, 0);
  path->position += step;
  *path->end++ = (struct point){column, (uint8_t)step, (int8_t)(CF_MIN(step, path->line) - 1)};
}

/* Adds the points that some members have in an object at `base`, as far as they lie within a line
 * of the visited object. */
static inline void add_points(struct path *path, const struct cf_cost_model *model, enum side side,
                              const struct cf_placement *placement, const struct cf_placement *end,
                              int64_t base) {
  const struct marks marks = model->sides[side];
  int64_t lowest = -(int64_t)model->line_bytes;
  int64_t highest = (int64_t)model->record->size_bytes + model->line_bytes;
  for (; placement < end; placement++) {
    const struct mark *mark = marks.marks + marks.first[placement->member];
    for (const struct mark *last = marks.marks + marks.first[placement->member + 1]; mark < last;
         mark++) {
      int64_t offset = base + (int64_t)((placement->offset_bits + mark->offset_bits) / 8);
      if (side == AFTER && offset >= highest)
        return;
      if (side != BEFORE || offset > lowest)
        add_point(path, offset, mark->column);
    }
  }
}

/* Returns the end of the points. */
static const struct point *trace_path(const struct cf_cost_model *model,
                                      const struct cf_placement *placements) {
  struct path path = {model->points, 0, model->line_bytes >> model->coarseness, model->coarseness};
  const struct cf_placement *end = placements + model->record->member_count;
  int64_t stride = model->stride_bytes;
  if (model->sides[BEFORE].count) {
    const struct cf_placement *near = end - 1;
    while (near > placements &&
           (!near->offset_bits || (int64_t)(near->offset_bits / 8) + model->line_bytes > stride))
      near--;
    add_points(&path, model, BEFORE, near, end, -stride);
  }
  add_point(&path, 0, model->head_column);
  if (model->sides[OWN].count)
    add_points(&path, model, OWN, placements, end, 0);
  add_point(&path, (int64_t)model->record->size_bytes - 1, model->tail_column);
  if (model->sides[AFTER].count)
    add_points(&path, model, AFTER, placements, end, stride);
  return path.end;
}

static float vector_cost(const struct cf_cost_model *model, const struct point *end,
                         uint32_t vector) {
  uint8_t line_mask = (uint8_t)((model->line_bytes >> model->coarseness) - 1);
  lanes offsets = model->line_offsets[vector];
  lanes seen = {0}; /* on the current line */
  lanes fetched = {0};
  for (const struct point *point = model->points; point < end; point++) {
    offsets = (offsets + point->step) & line_mask;
    lanes stays = (lanes)((signed_lanes)offsets > point->reach);
    fetched =
        __builtin_elementwise_add_sat(fetched, seen & ~stays & (lanes)(seen == CF_PIECE_USED));
    seen = (seen & stays) | point->column[vector];
  }
  fetched = __builtin_elementwise_add_sat(fetched, seen & (lanes)(seen == CF_PIECE_USED));

  enum { PARTIAL_SUMS = 8 };
  float sums[PARTIAL_SUMS] = {0};
  const float *weights = model->weights + (size_t)vector * LANES;
  uint8_t counts[LANES];
  memcpy(counts, &fetched, sizeof counts);
  for (uint32_t lane = 0; lane < LANES; lane += PARTIAL_SUMS)
    for (uint32_t i = 0; i < PARTIAL_SUMS; i++)
      sums[i] += weights[lane + i] * (float)counts[lane + i];
  float sum = 0;
  for (uint32_t i = 0; i < PARTIAL_SUMS; i++)
    sum += sums[i];
  return sum;
}

double cf_cost(struct cf_cost_model *model, const struct cf_placement *placements) {
  uint64_t hash = CF_GOLDEN_RATIO;
  for (uint32_t i = 0; i < model->record->member_count; i++)
    hash += model->member_keys[placements[i].member] * placements[i].offset_bits;
  struct memo *memo = &model->memos[hash >> (64 - model->memo_bits)];
  if (memo->hash == hash)
    return memo->cost;

  const struct point *end = trace_path(model, placements);
  double share = 0;
  for (uint32_t vector = 0; vector < model->vector_count; vector++)
    share += vector_cost(model, end, vector);
  *memo = (struct memo){hash, share * model->total_weight};
  return memo->cost;
}

double cf_member_heat(const struct cf_cost_model *model, uint32_t member) {
  return model->heats[member];
}

uint64_t cf_cost_work(const struct cf_cost_model *model) {
  /* Few of a neighbour's points lie near enough to count. */
  uint64_t points =
      model->sides[OWN].count + (model->sides[BEFORE].count + model->sides[AFTER].count) / 3 + 4;
  return points * (model->vector_count + 1) * WORK_PER_POINT;
}
