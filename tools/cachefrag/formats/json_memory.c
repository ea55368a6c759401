#include "cachefrag/formats/json_memory.h"

#include "report/memory_text.h"

static void set_count(json_t *object, const char *key, uint64_t count) {
  json_object_set_new_nocheck(object, key, cf_json_count(count));
}

static json_t *site_json(struct cf_arena *arena, const struct cf_report *report,
                         const struct cf_allocation_site *site) {
  const struct cf_place *place = &site->place;
  return json_pack(
      "{so so so* so ss}", "file", cf_json_text(arena, cf_report_path(report, place->file)), "line",
      cf_json_count(place->line), "function",
      *place->function ? cf_json_text(arena, place->function) : NULL, "allocator",
      cf_json_text(arena, site->allocator), "kind", cf_allocation_kind_name(site->kind));
}

static json_t *sites_json(struct cf_arena *arena, const struct cf_report *report,
                          const struct cf_allocation_site *sites, uint32_t count) {
  json_t *items = json_array();
  for (uint32_t i = 0; i < count; i++) {
    json_t *item = site_json(arena, report, &sites[i]);
    if (sites[i].use.objects)
      set_count(item, "objects", sites[i].use.objects);
    set_count(item, "allocations", sites[i].use.allocations);
    set_count(item, "bytes", sites[i].use.bytes);
    json_array_append_new(items, item);
  }
  return items;
}

static json_t *estimate_json(struct cf_footprint_estimate size) {
  return json_pack("{so sb}", "bytes", cf_json_count(size.bytes), "at_least", size.is_lower_bound);
}

static void set_working_set(json_t *object, const struct cf_analysis *analysis,
                            const struct cf_working_set *set) {
  if (!set->whole.bytes)
    return;
  json_t *item = estimate_json(set->whole);
  const char *level = cf_level_that_holds(analysis, set);
  if (level)
    json_object_set_new_nocheck(item, "fits_in", json_string(level));
  json_t *quarters = json_array();
  for (int i = 0; i < CF_RUN_QUARTERS; i++)
    json_array_append_new(quarters, estimate_json(set->quarters[i]));
  json_object_set_new_nocheck(item, "quarters", quarters);
  json_object_set_new_nocheck(object, "working_set", item);
}

void cf_json_set_run_memory(struct cf_arena *arena, const struct cf_report *report,
                            json_t *document) {
  const struct cf_analysis *analysis = &report->analysis;
  const struct cf_census *census = analysis->profile->census;
  if (!census)
    return;
  set_count(document, "peak_bytes_requested", census->peak.requested_bytes);
  set_count(document, "peak_bytes", census->peak.bytes);
  json_object_set_new_nocheck(
      document, "heap",
      json_pack("{ss so sb}", "allocator", cf_allocator_name(census->allocator), "error_bytes",
                cf_json_count(census->peak.error_bytes), "complete", !census->is_incomplete));
  json_object_set_new_nocheck(
      document, "other_allocation_sites",
      sites_json(arena, report, census->other_sites, census->other_site_count));
  if (analysis->basis != CF_BASIS_SAMPLES)
    return;
  set_working_set(document, analysis, &analysis->memory.working_set);
  json_t *blocks = json_array();
  for (uint32_t i = 0; i < analysis->memory.block_miss_count; i++) {
    json_t *item = site_json(arena, report, analysis->memory.block_misses[i].site);
    set_count(item, "misses", analysis->memory.block_misses[i].misses);
    json_array_append_new(blocks, item);
  }
  json_object_set_new_nocheck(document, "other_missing_blocks", blocks);
}

void cf_json_set_struct_memory(struct cf_arena *arena, const struct cf_report *report,
                               json_t *object, const struct cf_struct_analysis *entry) {
  const struct cf_struct_census *census = entry->record->census;
  if (census) {
    set_count(object, "peak_objects", census->peak.objects);
    set_count(object, "peak_bytes", census->peak.bytes);
    set_count(object, "peak_bytes_requested", census->peak.requested_bytes);
    json_object_set_new_nocheck(object, "allocation_sites",
                                sites_json(arena, report, census->sites, census->site_count));
  }
  set_working_set(object, &report->analysis, &entry->working_set);
}
