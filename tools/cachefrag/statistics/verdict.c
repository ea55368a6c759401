#include "cachefrag/statistics/verdict.h"

#include "cachefrag/statistics/thresholds.h"

#include <math.h>

static bool is_at_most_slight_gain(struct cf_interval ratio, double allowance) {
  return ratio.high < 1 + allowance + CF_NO_CHANGE_OVERLAP;
}

static enum cf_gain_verdict verdict_of(struct cf_interval ratio, double allowance) {
  if (ratio.low > 1 + allowance)
    return CF_BETTER;
  if (ratio.high < 1 / (1 + allowance))
    return CF_WORSE;
  bool is_at_most_slight_loss = ratio.low > 1 / (1 + allowance + CF_NO_CHANGE_OVERLAP);
  return is_at_most_slight_loss && is_at_most_slight_gain(ratio, allowance) ? CF_NO_CHANGE
                                                                            : CF_TOO_NOISY;
}

enum cf_gain_verdict cf_speed_verdict(const struct cf_measured_gain *gain) {
  return verdict_of(gain->speed, gain->speed_allowance);
}

enum cf_gain_verdict cf_memory_verdict(const struct cf_measured_gain *gain) {
  return verdict_of(gain->memory, gain->memory_allowance);
}

/* What one measure says against a change. When the pairs have run out and the interval still does
 * not say, the estimate does, by a stricter bound. */
static enum cf_decision weigh_loss(struct cf_interval ratio, double tolerated, bool is_last_look) {
  if (ratio.high < 1 / (1 + tolerated))
    return CF_DROP;
  if (ratio.low > 1 / (1 + tolerated + CF_NO_CHANGE_OVERLAP))
    return CF_KEEP;
  if (!is_last_look)
    return CF_UNDECIDED;
  return ratio.estimate > 1 / (1 + tolerated + CF_NO_CHANGE_OVERLAP / 2) ? CF_KEEP : CF_DROP;
}

static enum cf_decision weigh_losses(const struct cf_measured_gain *gain,
                                     struct cf_tolerance tolerance) {
  /* Lost time is lost whatever its cause, so a larger allowance does not excuse it. */
  enum cf_decision by_time =
      weigh_loss(gain->speed, CF_LEAST_ALLOWANCE + tolerance.slowdown, gain->is_last_look);
  enum cf_decision by_memory =
      weigh_loss(gain->memory, gain->memory_allowance + tolerance.growth, gain->is_last_look);
  if (by_time == CF_DROP || by_memory == CF_DROP)
    return CF_DROP;
  return by_time == CF_KEEP && by_memory == CF_KEEP ? CF_KEEP : CF_UNDECIDED;
}

static bool shows_no_sign_of_gain(const struct cf_measured_gain *gain) {
  return gain->speed.estimate <= 1 + gain->speed_allowance &&
         gain->memory.estimate <= 1 + gain->memory_allowance;
}

enum cf_decision cf_decide(const struct cf_measured_gain *gain, struct cf_tolerance tolerance) {
  enum cf_decision by_losses = weigh_losses(gain, tolerance);
  if (by_losses == CF_DROP || cf_speed_verdict(gain) == CF_BETTER ||
      cf_memory_verdict(gain) == CF_BETTER)
    return by_losses;
  bool is_hopeless = is_at_most_slight_gain(gain->speed, gain->speed_allowance) &&
                     is_at_most_slight_gain(gain->memory, gain->memory_allowance);
  is_hopeless |= gain->pair_count >= CF_PAIRS_TO_SHOW_PROMISE && shows_no_sign_of_gain(gain);
  return is_hopeless || gain->is_last_look ? CF_DROP : CF_UNDECIDED;
}

bool cf_loses(const struct cf_measured_gain *gain, struct cf_tolerance tolerance) {
  return weigh_losses(gain, tolerance) == CF_DROP;
}

bool cf_speaks_against(const struct cf_measured_gain *gain, struct cf_tolerance tolerance) {
  return cf_loses(gain, tolerance) || shows_no_sign_of_gain(gain);
}

double cf_placement_allowance(const struct cf_interval *moved_builds, uint32_t count) {
  double allowance = count ? CF_LEAST_ALLOWANCE : CF_ASSUMED_ALLOWANCE;
  for (uint32_t i = 0; i < count; i++)
    allowance = fmax(allowance, fmax(moved_builds[i].estimate, 1 / moved_builds[i].estimate) - 1);
  return allowance;
}

bool cf_placement_could_explain(const struct cf_measured_gain *gain) {
  return cf_speed_verdict(gain) == CF_BETTER && cf_memory_verdict(gain) != CF_BETTER &&
         gain->speed.low < 1 + CF_LARGEST_USUAL_ALLOWANCE;
}

static struct cf_interval product(struct cf_interval a, struct cf_interval b) {
  return (struct cf_interval){a.estimate * b.estimate, a.low * b.low, a.high * b.high};
}

struct cf_measured_gain cf_gain_of_both(const struct cf_measured_gain *first,
                                        const struct cf_measured_gain *second) {
  struct cf_measured_gain both = *second;
  both.speed = product(first->speed, second->speed);
  both.memory = product(first->memory, second->memory);
  both.pair_count += first->pair_count;
  return both;
}
