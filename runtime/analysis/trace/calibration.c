#include "analysis/trace/calibration.h"

#include "analysis/trace/thresholds.h"
#include "support/numbers.h"

#include <limits.h>

/* One struct's use on one source line. */
struct line {
  double count;      /* exact */
  double estimate;   /* of that count, by the present weights */
  double variance;   /* of the first estimate */
  double last_rate;  /* its share of the events of the burst that met it last */
  double error, say; /* in the present round; `say` is for each event that it is estimated at */
  uint32_t event_count;
  uint32_t last_burst;     /* plus 1 */
  uint32_t meeting;        /* with that burst */
  bool has_unsampled_uses; /* in its count, by processes that have no bursts */
  bool is_usable;
};

struct meeting {
  uint32_t line, event_count;
};

struct burst {
  double first_weight, weight;
  uint32_t event_count;
  uint32_t first_meeting, end_meeting;
};

struct cf_calibration {
  struct cf_arena *arena;
  const struct cf_profile *profile;
  struct cf_map counted_lines; /* by key_of: an index of `lines` */
  bool *is_listed;             /* per struct: whether its lines are in that map */
  uint32_t *site_lines;        /* per site: an index of `lines`, plus 1; or CF_NONE; 0 if unknown */
  struct line *lines;
  struct meeting *meetings;
  struct burst *bursts;
  uint32_t line_count, meeting_count, burst_count;
};

struct cf_calibration *cf_calibration_new(struct cf_arena *arena,
                                          const struct cf_profile *profile) {
  struct cf_calibration *calibration = CF_NEW(arena, struct cf_calibration, 1);
  *calibration =
      (struct cf_calibration){.arena = arena,
                              .profile = profile,
                              .is_listed = CF_NEW(arena, bool, profile->struct_count),
                              .site_lines = CF_NEW(arena, uint32_t, profile->site_count)};
  return calibration;
}

static uint64_t key_of(uint32_t struct_index, const struct cf_place *place) {
  return cf_hash_text_prefix(place->file, PATH_MAX) + ((uint64_t)struct_index << 32 | place->line);
}

/* For site_lines. */
static uint32_t find_line(struct cf_calibration *calibration, const struct cf_site *site) {
  if (site->struct_index == CF_NONE || site->kind > CF_SITE_UPDATE)
    return CF_NONE;
  const struct cf_struct *record = &calibration->profile->structs[site->struct_index];
  for (uint32_t i = 0; !calibration->is_listed[site->struct_index] && i < record->line_count; i++) {
    *cf_map_entry(calibration->arena, &calibration->counted_lines,
                  key_of(site->struct_index, &record->lines[i].place)) = calibration->line_count;
    CF_APPEND(calibration->arena, calibration->lines, calibration->line_count,
              (struct line){.count = (double)record->lines[i].count});
  }
  calibration->is_listed[site->struct_index] = true;
  uint32_t index =
      cf_map_find(&calibration->counted_lines, key_of(site->struct_index, &site->place));
  if (index == CF_MAP_ABSENT)
    return CF_NONE;
  const struct cf_unit *unit = &calibration->profile->units[site->unit];
  calibration->lines[index].has_unsampled_uses |=
      (double)unit->unsampled_use_count > LINE_ERROR * (double)unit->use_count;
  return index + 1;
}

void cf_calibration_add_burst(struct cf_calibration *calibration, const struct cf_event *events,
                              uint32_t event_count, double weight) {
  uint32_t first_meeting = calibration->meeting_count;
  uint32_t burst_number = calibration->burst_count + 1;
  for (const struct cf_event *event = events; event < events + event_count; event++) {
    uint32_t *number = &calibration->site_lines[event->site];
    if (!*number)
      *number = find_line(calibration, &calibration->profile->sites[event->site]);
    if (*number == CF_NONE)
      continue;
    struct line *line = &calibration->lines[*number - 1];
    if (line->last_burst != burst_number) {
      line->last_burst = burst_number;
      line->meeting = calibration->meeting_count;
      CF_APPEND(calibration->arena, calibration->meetings, calibration->meeting_count,
                (struct meeting){*number - 1, 0});
    }
    calibration->meetings[line->meeting].event_count++;
    line->event_count++;
  }
  CF_APPEND(calibration->arena, calibration->bursts, calibration->burst_count,
            (struct burst){weight, weight, event_count, first_meeting, calibration->meeting_count});
}

/* Brings the lines' estimates up to date, and returns that of all events. */
static double estimate(const struct cf_calibration *calibration) {
  for (uint32_t i = 0; i < calibration->line_count; i++)
    calibration->lines[i].estimate = 0;
  double all_events = 0;
  for (uint32_t index = 0; index < calibration->burst_count; index++) {
    const struct burst *burst = &calibration->bursts[index];
    all_events += burst->weight * burst->event_count;
    for (uint32_t i = burst->first_meeting; i < burst->end_meeting; i++)
      calibration->lines[calibration->meetings[i].line].estimate +=
          burst->weight * calibration->meetings[i].event_count;
  }
  return all_events;
}

/* Where a line's share of the events changes between two bursts, nobody saw when it did. */
static void add_change(const struct cf_calibration *calibration, struct line *line,
                       uint32_t later_burst, double rate) {
  if (later_burst > 0 && later_burst < calibration->burst_count) {
    const struct burst *pair = &calibration->bursts[later_burst - 1];
    double events = (rate - line->last_rate) * CF_MAX(pair[0].weight * pair[0].event_count,
                                                      pair[1].weight * pair[1].event_count);
    line->variance += events * events / 2;
  }
  line->last_rate = rate;
}

static void choose_lines(const struct cf_calibration *calibration) {
  for (uint32_t index = 0; index < calibration->burst_count; index++) {
    const struct burst *burst = &calibration->bursts[index];
    for (uint32_t i = burst->first_meeting; i < burst->end_meeting; i++) {
      struct line *line = &calibration->lines[calibration->meetings[i].line];
      if (line->last_rate > 0 && line->last_burst != index)
        add_change(calibration, line, line->last_burst, 0);
      add_change(calibration, line, index,
                 (double)calibration->meetings[i].event_count / burst->event_count);
      line->last_burst = index + 1;
    }
  }
  for (uint32_t i = 0; i < calibration->line_count; i++) {
    struct line *line = &calibration->lines[i];
    add_change(calibration, line, line->last_burst, 0);
    double difference = line->estimate - line->count;
    line->is_usable =
        line->event_count >= MIN_CALIBRATING_EVENTS && !line->has_unsampled_uses &&
        difference * difference <= MAX_CHANCE_ERRORS * MAX_CHANCE_ERRORS * line->variance +
                                       LINE_ERROR * LINE_ERROR * line->count * line->count;
  }
}

/* About the logarithm of their ratio, but between -2 and 2. */
static double relative_difference(double value, double reference) {
  return 2 * (value - reference) / (value + reference);
}

static void weigh_lines(const struct cf_calibration *calibration, double tolerance) {
  for (uint32_t i = 0; i < calibration->line_count; i++) {
    struct line *line = &calibration->lines[i];
    if (!line->is_usable)
      continue;
    line->error = relative_difference(line->count, line->estimate);
    double variance = LINE_ERROR * LINE_ERROR + 1.0 / line->event_count;
    double disagreement =
        line->error / (line->error < 0 ? EXCESS_TOLERANCE * tolerance : tolerance);
    line->say = 1 / (variance * (1 + disagreement * disagreement) * line->estimate);
  }
}

/* Moves the weight by the mean error of all that it adds to, each by its part in that: its lines,
 * the sum of all events, and its own first weight, which may be off by as much as it is. */
static void adjust_weight(const struct cf_calibration *calibration, struct burst *burst,
                          double all_events, double all_events_error) {
  double say = burst->weight * burst->event_count / all_events / (WORK_ERROR * WORK_ERROR);
  double errors = say * all_events_error + relative_difference(burst->first_weight, burst->weight);
  say++;
  for (uint32_t i = burst->first_meeting; i < burst->end_meeting; i++) {
    const struct line *line = &calibration->lines[calibration->meetings[i].line];
    double line_say = line->say * burst->weight * calibration->meetings[i].event_count;
    errors += line_say * line->error;
    say += line_say;
  }
  burst->weight *= (2 * say + errors) / (2 * say - errors);
}

void cf_calibrate(struct cf_calibration *calibration) {
  double all_events = estimate(calibration);
  choose_lines(calibration);
  double estimated_events = all_events;
  double tolerance = FIRST_TOLERANCE;
  for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
    weigh_lines(calibration, CF_MAX(tolerance, LAST_TOLERANCE));
    tolerance *= TOLERANCE_FACTOR;
    for (uint32_t i = 0; i < calibration->burst_count; i++)
      adjust_weight(calibration, &calibration->bursts[i], estimated_events,
                    relative_difference(all_events, estimated_events));
    estimated_events = estimate(calibration);
  }
  for (uint32_t i = 0; i < calibration->burst_count; i++)
    calibration->bursts[i].weight *= all_events / estimated_events;
}

double cf_calibrated_weight(const struct cf_calibration *calibration, uint32_t burst) {
  return calibration->bursts[burst].weight;
}
