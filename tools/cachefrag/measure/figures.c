#include "cachefrag/measure/figures.h"

#include "cachefrag/formats/formats.h"
#include "common/output.h"

#include <math.h>

enum { REAL_DIGITS = 6 };

static const char *range_text(struct cf_arena *arena, struct cf_interval ratio) {
  return cf_format(arena, "(%.2f-%.2f)", ratio.low, ratio.high);
}

static const char *speed_text(struct cf_arena *arena, const struct cf_measured_gain *gain) {
  const char *range = range_text(arena, gain->speed);
  switch (cf_speed_verdict(gain)) {
  case CF_BETTER:
    return cf_format(arena, "%.2fx as fast %s", gain->speed.estimate, range);
  case CF_WORSE:
    return cf_format(arena, "slower, at %.2fx the speed %s", gain->speed.estimate, range);
  case CF_NO_CHANGE:
    return cf_format(arena, "no change in speed %s", range);
  default:
    return cf_format(arena, "speed too noisy to tell %s", range);
  }
}

double cf_memory_saving(const struct cf_measured_gain *gain) {
  return 1 - 1 / gain->memory.estimate;
}

static const char *memory_text(struct cf_arena *arena, const struct cf_measured_gain *gain) {
  switch (cf_memory_verdict(gain)) {
  case CF_BETTER:
    return cf_format(arena, "%.0f%% less memory", 100 * cf_memory_saving(gain));
  case CF_WORSE:
    return cf_format(arena, "%.0f%% more memory", -100 * cf_memory_saving(gain));
  case CF_NO_CHANGE:
    return "no change in memory";
  default:
    return "memory too noisy to tell";
  }
}

const char *cf_gain_text(struct cf_arena *arena, const struct cf_measured_gain *gain) {
  if (!cf_is_bounded(gain->speed))
    return "too few runs to tell";
  return cf_format(arena, "%s, %s", speed_text(arena, gain), memory_text(arena, gain));
}

const char *cf_speed_cell(struct cf_arena *arena, const struct cf_measured_gain *gain) {
  if (!cf_is_bounded(gain->speed))
    return "too few runs to tell";
  switch (cf_speed_verdict(gain)) {
  case CF_NO_CHANGE:
    return "no change";
  case CF_TOO_NOISY:
    return cf_format(arena, "too noisy to tell %s", range_text(arena, gain->speed));
  default:
    return cf_format(arena, "%.2fx %s", gain->speed.estimate, range_text(arena, gain->speed));
  }
}

void cf_json_set_real(json_t *object, const char *key, double value) {
  json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

void cf_json_set_gain(json_t *object, const struct cf_measured_gain *gain) {
  static const char *const verdicts[] = {[CF_TOO_NOISY] = "too-noisy",
                                         [CF_NO_CHANGE] = "no-change",
                                         [CF_BETTER] = "better",
                                         [CF_WORSE] = "worse"};
  cf_json_set_real(object, "speedup", gain->speed.estimate);
  cf_json_set_real(object, "speedup_low", cf_is_bounded(gain->speed) ? gain->speed.low : NAN);
  cf_json_set_real(object, "speedup_high", gain->speed.high);
  json_object_set_new(object, "speed_verdict", json_string(verdicts[cf_speed_verdict(gain)]));
  cf_json_set_real(object, "allowance", gain->speed_allowance);
  cf_json_set_real(object, "memory_saving", cf_memory_saving(gain));
  json_object_set_new(object, "memory_verdict", json_string(verdicts[cf_memory_verdict(gain)]));
  json_object_set_new(object, "pairs", json_integer(gain->pair_count));
}

void cf_print_json(struct cf_arena *arena, json_t *document) {
  struct cf_text out = {.arena = arena};
  cf_json_append(&out, document, JSON_INDENT(2) | JSON_REAL_PRECISION(REAL_DIGITS));
  cf_text_printf(&out, "\n");
  cf_write_output(NULL, out.bytes, out.size_bytes);
}
