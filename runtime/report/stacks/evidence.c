#include "report/stacks/evidence.h"

static uint64_t key_of(uint32_t site, uint32_t stack) { return (uint64_t)site << 32 | stack; }

static void add(struct cf_arena *arena, struct cf_evidence *evidence, uint32_t site,
                uint32_t stack) {
  uint32_t *index = cf_map_entry(arena, &evidence->by_site_and_stack, key_of(site, stack));
  if (*index != CF_MAP_ABSENT)
    return;
  *index = evidence->stack_count;
  CF_APPEND(arena, evidence->stacks, evidence->stack_count,
            (struct cf_named_stack){.site = site, .stack = stack});
}

static const struct cf_named_stack *find(const struct cf_evidence *evidence, uint32_t site,
                                         uint32_t stack) {
  uint32_t index = cf_map_find(&evidence->by_site_and_stack, key_of(site, stack));
  return index == CF_MAP_ABSENT ? NULL : &evidence->stacks[index];
}

static bool has_missing_stack(const struct cf_struct_analysis *entry,
                              const struct cf_finding *finding) {
  return finding->kind == CF_FINDING_HOT_COLD && finding->stack != CF_NONE &&
         entry->miss_site_count;
}

static void add_sides(struct cf_arena *arena, struct cf_evidence *evidence,
                      const struct cf_finding *finding) {
  add(arena, evidence, finding->sides[0].site, finding->sides[0].stack);
  add(arena, evidence, finding->sides[1].site, finding->sides[1].stack);
}

struct cf_evidence cf_evidence_gather(struct cf_arena *arena, const struct cf_analysis *analysis,
                                      uint32_t struct_count, struct cf_symbolizer *prepared) {
  struct cf_evidence evidence = {0};
  for (uint32_t i = 0; i < struct_count; i++) {
    const struct cf_struct_analysis *entry = &analysis->structs[i];
    for (uint32_t k = 0; k < entry->finding_count; k++) {
      const struct cf_finding *finding = &entry->findings[k];
      if (finding->kind == CF_FINDING_FALSE_SHARING)
        add_sides(arena, &evidence, finding);
      else if (has_missing_stack(entry, finding))
        add(arena, &evidence, entry->miss_sites[0].site, finding->stack);
    }
  }
  for (uint32_t i = 0; i < analysis->loose_finding_count; i++)
    add_sides(arena, &evidence, &analysis->loose_findings[i]);
  if (evidence.stack_count)
    cf_name_stacks(arena, analysis->profile, prepared, evidence.stacks, evidence.stack_count);
  return evidence;
}

const struct cf_named_stack *cf_evidence_of_side(const struct cf_evidence *evidence,
                                                 const struct cf_sharing_side *side) {
  return find(evidence, side->site, side->stack);
}

const struct cf_named_stack *cf_evidence_of_misses(const struct cf_evidence *evidence,
                                                   const struct cf_struct_analysis *entry,
                                                   const struct cf_finding *finding) {
  return has_missing_stack(entry, finding)
             ? find(evidence, entry->miss_sites[0].site, finding->stack)
             : NULL;
}
