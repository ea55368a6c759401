#include "support/resample.h"

#include <float.h>

/* Each round finds more of the heavy items; few are left after these. */
enum { MAX_ROUNDS = 8 };

/* The weight that each light item which is kept will have. */
static double light_weight(const double *weights, uint32_t count, uint32_t max_kept) {
  double step = DBL_MAX;
  for (int round = 0; round < MAX_ROUNDS; round++) {
    double light = 0;
    uint32_t heavy = 0;
    for (uint32_t i = 0; i < count; i++)
      if (weights[i] >= step)
        heavy++;
      else
        light += weights[i];
    if (heavy >= max_kept || light == 0)
      break;
    step = light / (max_kept - heavy);
  }
  return step;
}

void cf_resample(double *weights, uint32_t count, uint32_t max_kept) {
  if (count <= max_kept)
    return;
  double step = light_weight(weights, count, max_kept);
  double gathered = step / 2;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (weights[i] < step) {
      gathered += weights[i];
      weights[i] = gathered >= step ? step : 0;
      gathered -= weights[i];
    }
    if (weights[i] > 0 && ++kept > max_kept)
      weights[i] = 0;
  }
}
