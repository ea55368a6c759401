#include "collect/heap/ranges.h"

#include "support/numbers.h"

struct cf_range **cf_ranges_find(struct cf_range **root, uint64_t start, uint64_t end) {
  struct cf_range **found = NULL;
  for (struct cf_range **link = root; *link;) {
    if ((*link)->end <= start) {
      link = &(*link)->higher;
    } else if ((*link)->start <= start) {
      return link;
    } else {
      found = link;
      link = &(*link)->lower;
    }
  }
  return found && (*found)->start < end ? found : NULL;
}

void cf_ranges_insert(struct cf_range **root, struct cf_range *range) {
  range->priority = (uint32_t)cf_mix(range->start);
  struct cf_range **link = root;
  while (*link && (*link)->priority > range->priority)
    link = (*link)->start < range->start ? &(*link)->higher : &(*link)->lower;
  struct cf_range *rest = *link;
  *link = range;
  struct cf_range **lower = &range->lower;
  struct cf_range **higher = &range->higher;
  while (rest) {
    if (rest->start < range->start) {
      *lower = rest;
      lower = &rest->higher;
      rest = rest->higher;
    } else {
      *higher = rest;
      higher = &rest->lower;
      rest = rest->lower;
    }
  }
  *lower = *higher = NULL;
}

void cf_ranges_remove(struct cf_range **link) {
  struct cf_range *lower = (*link)->lower;
  struct cf_range *higher = (*link)->higher;
  while (lower && higher) {
    if (lower->priority > higher->priority) {
      *link = lower;
      link = &lower->higher;
      lower = lower->higher;
    } else {
      *link = higher;
      link = &higher->lower;
      higher = higher->lower;
    }
  }
  *link = lower ? lower : higher;
}
