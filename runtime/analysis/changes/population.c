#include "analysis/changes/population.h"

#include "support/numbers.h"

static double share_at_heap_peak(const struct cf_struct_census *census) {
  return CF_MIN((double)census->at_heap_peak.objects / (double)CF_MAX(census->peak.objects, 1),
                1.0);
}

/* A library's `new`, as in std::make_unique, allocates the object and nothing else. */
static bool is_container_node(const struct cf_allocation_site *site) {
  return site->kind == CF_ALLOCATED_BY_CONTAINER && strcmp(site->allocator, "new") != 0;
}

static void add_site(struct cf_population *population, const struct cf_struct *record,
                     const struct cf_allocation_site *site) {
  if (!site->is_array && is_container_node(site))
    population->node_extra_bytes += CF_MAX(
        (double)site->use.bytes - (double)site->use.objects * (double)record->size_bytes, 0.0);
  uint64_t *of_kind = &population->lone_objects;
  if (site->is_array)
    of_kind = &population->array_objects;
  else if (site->has_tail)
    of_kind = &population->tailed_objects;
  else if (is_container_node(site))
    of_kind = &population->container_objects;
  else if (site->kind == CF_ALLOCATED_BY_ARENA)
    return;
  else if (site->kind == CF_ALLOCATED_BY_MALLOC && strstr(site->allocator, "align"))
    population->aligned_objects = cf_add_saturating(population->aligned_objects, site->use.objects);
  *of_kind = cf_add_saturating(*of_kind, site->use.objects);
}

struct cf_population cf_population_of(const struct cf_profile *profile,
                                      const struct cf_nesting *nestings, uint32_t struct_index) {
  struct cf_population population = {0};
  double at_heap_peak = 0;
  for (uint32_t i = 0; i < profile->struct_count; i++) {
    const struct cf_struct_census *census = profile->structs[i].census;
    if (!census || (i != struct_index && nestings[i].filled_by != struct_index))
      continue;
    population.objects = cf_add_saturating(population.objects, census->peak.objects);
    population.bytes = cf_add_saturating(population.bytes, census->peak.bytes);
    at_heap_peak += share_at_heap_peak(census) * (double)census->peak.objects;
    for (uint32_t site = 0; site < census->site_count; site++)
      add_site(&population, &profile->structs[i], &census->sites[site]);
  }
  population.share_at_heap_peak = at_heap_peak / (double)CF_MAX(population.objects, 1);
  return population;
}

const double *cf_heap_bytes_of_structs(struct cf_arena *arena, const struct cf_profile *profile,
                                       const struct cf_nesting *nestings) {
  double *bytes = CF_NEW(arena, double, profile->struct_count);
  double *at_depth = CF_NEW(arena, double, profile->struct_count);
  for (uint32_t i = 0; i < profile->struct_count; i++)
    at_depth[i] = profile->structs[i].census ? (double)profile->structs[i].census->peak.bytes : 0;
  for (int depth = 0; depth < CF_MAX_NESTING_DEPTH; depth++) {
    double *deeper = CF_NEW(arena, double, profile->struct_count);
    for (uint32_t i = 0; i < profile->struct_count; i++) {
      bytes[i] += at_depth[i];
      for (uint32_t k = 0; at_depth[i] > 0 && k < nestings[i].part_count; k++) {
        const struct cf_part *part = &nestings[i].parts[k];
        if (part->struct_index != CF_NONE)
          deeper[part->struct_index] +=
              at_depth[i] * (part->end_bytes - part->start_bytes) / nestings[i].size_bytes;
      }
    }
    at_depth = deeper;
  }
  return bytes;
}

double cf_bytes_saved_by_resizing(const struct cf_profile *profile,
                                  const struct cf_resizing *resizing) {
  double saved_bytes = 0;
  for (uint32_t i = 0; i < resizing->count; i++) {
    const struct cf_struct *record = &profile->structs[resizing->structs[i].struct_index];
    if (record->census)
      saved_bytes +=
          share_at_heap_peak(record->census) *
          ((double)record->census->peak.bytes -
           (double)cf_peak_bytes_at_size(profile, record, resizing->structs[i].size_bytes));
  }
  return saved_bytes;
}
