#include "analysis/trace/stacks.h"

#include <string.h>

static bool have_same_callers(const struct cf_stack *one, const struct cf_stack *other) {
  return one->frame_count == other->frame_count && one->frame_count &&
         memcmp(one->frames + 1, other->frames + 1, (one->frame_count - 1) * sizeof *one->frames) ==
             0;
}

uint32_t cf_stack_of_site(const struct cf_profile *profile, uint32_t site, uint32_t process,
                          uint32_t thread) {
  const struct cf_stack *best = NULL;
  const struct cf_stack *of_others = NULL;
  uint32_t other_count = 0;
  bool others_agree = true;
  for (uint32_t i = 0; i < profile->stack_count; i++) {
    const struct cf_stack *stack = &profile->stacks[i];
    if (stack->function_site != profile->sites[site].function_site || !stack->times_seen)
      continue;
    if ((thread == CF_NONE || stack->thread == thread) &&
        (process == CF_NONE || stack->process == process)) {
      best = best && best->times_seen >= stack->times_seen ? best : stack;
    } else {
      others_agree &= !of_others || have_same_callers(stack, of_others);
      of_others = stack;
      other_count++;
    }
  }
  /* Another thread may have come another way, unless all the others came the same way, as in a
   * pool. */
  if (!best && other_count > 1 && others_agree)
    best = of_others;
  return best ? (uint32_t)(best - profile->stacks) : CF_NONE;
}
