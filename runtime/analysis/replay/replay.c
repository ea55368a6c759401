#include "analysis/replay/replay.h"

#include "analysis/cache/cache.h"
#include "support/numbers.h"

enum {
  MIN_STRETCHES = 12,
  /* A small saving must show in enough bursts to stand out from the sampling error. */
  MIN_SAMPLED_SAVING = 24,
  STANDARD_ERRORS = 2,
  /* One from a short phase of the run shows in few, so it must be large there and lose little. */
  PLAIN_SAMPLED_SAVING = 200,
  PLAIN_SAVING_PER_LOSS = 8,
};

struct cf_replay {
  struct cf_arena *arena;
  const struct cf_trace *trace;
  struct cf_simulator simulator;
  uint32_t stretch_step;
  double scale;              /* makes up for the stretches that are left out */
  struct cf_change *changes; /* per struct: those that are kept */
  struct cf_change tried;
  uint32_t *kept_misses, *tried_misses; /* per stretch */
};

static uint32_t count_misses(const struct cf_replay *replay, struct cf_remap *remap, uint32_t first,
                             uint32_t end) {
  const struct cf_simulator simulator = replay->simulator;
  const struct cf_touch *touches = replay->trace->touches;
  uint32_t blocks_shift = replay->trace->line_shift - replay->trace->block_shift;
  uint32_t misses = 0;
  for (const struct cf_touch *touch = touches + first; touch < touches + end; touch++) {
    const struct cf_landings *landings = cf_remap_touch(remap, touch);
    uint32_t block = touch->block;
    if (!landings)
      misses += cf_simulator_misses(&simulator, block >> blocks_shift);
    for (uint32_t i = 0; landings && i < landings->count; i++)
      misses += cf_simulator_misses(&simulator,
                                    ((block + landings->blocks[i]) & INT32_MAX) >> blocks_shift);
  }
  return misses;
}

static void run(struct cf_replay *replay, uint32_t *misses) {
  const struct cf_trace *trace = replay->trace;
  struct cf_arena scratch = cf_arena_scratch(replay->arena);
  struct cf_remap *remap = cf_remap_new(&scratch, trace, replay->changes);
  cf_simulator_empty(&replay->simulator);
  for (uint32_t i = 0; i < trace->stretch_count; i += replay->stretch_step) {
    const struct cf_stretch *stretch = &trace->stretches[i];
    count_misses(replay, remap, stretch->first, stretch->first_counted);
    misses[i] = count_misses(replay, remap, stretch->first_counted, stretch->end);
  }
  cf_arena_release(&scratch);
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

static struct cf_saving weigh(const struct cf_replay *replay) {
  int64_t sampled = 0;
  double sum = 0;
  double losses = 0;
  double squares = 0;
  for (uint32_t i = 0; i < replay->trace->stretch_count; i += replay->stretch_step) {
    int64_t saved = (int64_t)replay->kept_misses[i] - replay->tried_misses[i];
    double scaled = (double)saved * replay->trace->stretches[i].weight;
    sampled += saved;
    sum += scaled;
    losses -= CF_MIN(scaled, 0);
    squares += scaled * scaled;
  }
  bool is_widespread =
      sampled >= MIN_SAMPLED_SAVING && sum * sum > STANDARD_ERRORS * STANDARD_ERRORS * squares;
  bool is_plain = sampled >= PLAIN_SAMPLED_SAVING && sum > PLAIN_SAVING_PER_LOSS * losses;
  return (struct cf_saving){sum * replay->scale, sum > 0 && (is_widespread || is_plain)};
}

struct cf_saving cf_replay_try(struct cf_replay *replay, const struct cf_change *change) {
  replay->tried = *change;
  struct cf_change kept = replay->changes[change->struct_index];
  replay->changes[change->struct_index] = *change;
  run(replay, replay->tried_misses);
  replay->changes[change->struct_index] = kept;
  return weigh(replay);
}

void cf_replay_keep(struct cf_replay *replay) {
  replay->changes[replay->tried.struct_index] = replay->tried;
  memcpy(replay->kept_misses, replay->tried_misses,
         replay->trace->stretch_count * sizeof *replay->kept_misses);
}
