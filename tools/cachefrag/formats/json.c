/* The JSON report. Its keys are described in docs/reports.md, and are kept for ever. */
#include "analysis/layout/layout.h"
#include "cachefrag/formats/formats.h"
#include "cachefrag/formats/json_memory.h"
#include "cachefrag/formats/json_proposals.h"
#include "cachefrag/formats/json_time.h"
#include "report/stacks/evidence.h"
#include "report/struct_text.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

enum { JSON_FORMAT_VERSION = 1, REAL_DIGITS = 6 };

struct writer {
  struct cf_arena *arena;
  const struct cf_report *report;
  const struct cf_profile *profile;
  struct cf_evidence evidence;
};

static void set(json_t *object, const char *key, json_t *value) {
  json_object_set_new_nocheck(object, key, value);
}

static void set_count(json_t *object, const char *key, uint64_t count) {
  set(object, key, cf_json_count(count));
}

static void set_real(json_t *object, const char *key, double value) {
  set(object, key, json_real(isfinite(value) ? value : 0));
}

static void set_text(const struct writer *writer, json_t *object, const char *key,
                     const char *text) {
  set(object, key, cf_json_text(writer->arena, text));
}

static json_t *add_array(json_t *object, const char *key) {
  json_t *array = json_array();
  set(object, key, array);
  return array;
}

static json_t *add_object(json_t *array) {
  json_t *object = json_object();
  json_array_append_new(array, object);
  return object;
}

static void set_place(const struct writer *writer, json_t *object, const struct cf_place *place) {
  if (*place->function)
    set_text(writer, object, "function", place->function);
  set_text(writer, object, "file", cf_report_path(writer->report, place->file));
  set_count(object, "line", place->line);
}

static void set_field_names(const struct writer *writer, json_t *object, const char *key,
                            const struct cf_struct *record, const uint32_t *fields,
                            uint32_t count) {
  json_t *names = add_array(object, key);
  for (uint32_t i = 0; i < count; i++)
    json_array_append_new(names, cf_json_text(writer->arena, record->fields[fields[i]].name));
}

static void set_position(json_t *object, const struct cf_field *field, uint64_t offset_bits) {
  set_count(object, "offset", offset_bits / CHAR_BIT);
  set_count(object, "size", field->size_bytes);
  if (field->bit_width) {
    set_count(object, "size",
              (offset_bits % CHAR_BIT + field->bit_width + CHAR_BIT - 1) / CHAR_BIT);
    set_count(object, "bit_offset", offset_bits % CHAR_BIT);
    set_count(object, "bit_width", field->bit_width);
  }
}

static json_t *add_field(const struct writer *writer, json_t *fields,
                         const struct cf_field *field) {
  json_t *item = add_object(fields);
  set_text(writer, item, "name", field->name);
  set_text(writer, item, "type", field->type);
  set_position(item, field, field->offset_bits);
  set_count(item, "loads", field->counts[CF_USE_LOAD]);
  set_count(item, "stores", field->counts[CF_USE_STORE]);
  set_count(item, "escapes", field->counts[CF_USE_ESCAPE]);
  set_count(item, "line", field->line);
  return item;
}

static void set_fields(const struct writer *writer, json_t *object,
                       const struct cf_struct_analysis *entry) {
  json_t *fields = add_array(object, "fields");
  for (uint32_t i = 0; i < entry->record->field_count; i++) {
    json_t *item = add_field(writer, fields, &entry->record->fields[i]);
    if (entry->field_visit_shares)
      set_real(item, "visit_share", entry->field_visit_shares[i]);
  }
  fields = entry->union_field_count ? add_array(object, "union_fields") : NULL;
  for (uint32_t i = 0; i < entry->union_field_count; i++) {
    json_t *item = add_field(writer, fields, &entry->union_fields[i].field);
    if (entry->field_visit_shares)
      set_real(item, "visit_share", entry->union_fields[i].visit_share);
  }
}

static void set_stack(const struct writer *writer, json_t *object,
                      const struct cf_named_stack *stack) {
  json_t *frames = add_array(object, "stack");
  for (uint32_t i = 0; stack && i < stack->frame_count; i++) {
    const struct cf_named_frame *frame = &stack->frames[i];
    json_t *item = add_object(frames);
    set_place(writer, item, &frame->place);
    if (*frame->module) {
      set_text(writer, item, "module", frame->module);
      set_count(item, "offset", frame->offset_bytes);
    }
  }
}

static void add_side(const struct writer *writer, json_t *sides, const struct cf_sharing_side *side,
                     bool is_across_processes) {
  json_t *item = add_object(sides);
  const struct cf_site *site = &writer->profile->sites[side->site];
  if (side->struct_index != CF_NONE) {
    const struct cf_struct *record = &writer->profile->structs[side->struct_index];
    set_text(writer, item, "struct", record->name);
    if (side->field != CF_NONE)
      set_text(writer, item, "field", record->fields[side->field].name);
  }
  if (*site->variable)
    set_text(writer, item, "variable", site->variable);
  if (is_across_processes) {
    const struct cf_process_chunk *process = &writer->profile->processes[side->process].header;
    set_count(item, "pid", process->pid);
    set_text(writer, item, "program", process->program);
  }
  set_count(item, "thread", side->thread);
  set(item, "writes", json_boolean(side->writes));
  set_place(writer, item, &site->place);
  if (site->unit < writer->profile->unit_count)
    set_text(writer, item, "directory", writer->profile->units[site->unit].directory);
  set_stack(writer, item, cf_evidence_of_side(&writer->evidence, side));
}

/* `entry` is null for a finding in which no struct takes part. */
static void add_finding(const struct writer *writer, json_t *findings,
                        const struct cf_struct_analysis *entry, const struct cf_finding *finding) {
  static const char *const scopes[] = {[CF_SHARING_ONE_OBJECT] = "one-object",
                                       [CF_SHARING_ARRAY_NEIGHBOURS] = "array-neighbours",
                                       [CF_SHARING_SEPARATE_OBJECTS] = "separate-objects"};
  json_t *item = add_object(findings);
  set_text(writer, item, "kind", cf_finding_kind_name(finding->kind));
  set_field_names(writer, item, "fields", entry ? entry->record : NULL, finding->fields,
                  entry ? finding->field_count : 0);
  if (finding->avoidable_misses)
    set_count(item, "avoidable_misses", finding->avoidable_misses);
  if (finding->usual_cache_avoidable_misses)
    set_count(item, "avoidable_misses_at_32_kib", finding->usual_cache_avoidable_misses);
  cf_json_set_finding_time(item, writer->report, finding);
  if (finding->kind == CF_FINDING_FALSE_SHARING) {
    set_text(writer, item, "scope", scopes[finding->scope]);
    json_t *sides = add_array(item, "sides");
    bool is_across_processes = finding->sides[0].process != finding->sides[1].process;
    add_side(writer, sides, &finding->sides[0], is_across_processes);
    add_side(writer, sides, &finding->sides[1], is_across_processes);
  } else if (finding->kind == CF_FINDING_HOT_COLD) {
    set_stack(writer, item, cf_evidence_of_misses(&writer->evidence, entry, finding));
  }
  cf_json_set_proposal(writer->arena, item, writer->profile, entry, finding);
}

static void set_pins(const struct writer *writer, json_t *object,
                     const struct cf_struct_analysis *entry) {
  static const char *const kinds[CF_PIN_KIND_COUNT] = {
      [CF_PIN_PREFIX] = "prefix", [CF_PIN_BLOCK] = "block",     [CF_PIN_ORDER] = "order",
      [CF_PIN_LAST] = "last",     [CF_PIN_BARRIER] = "barrier", [CF_PIN_SIZE] = "size"};
  const struct cf_struct *record = entry->record;
  const bool *is_broken = NULL;
  if (entry->unpinned_layout) {
    set_count(object, "saving_without_pins", cf_saving_without_pins(entry));
    is_broken = cf_layout_broken_pins(writer->arena, record, entry->unpinned_layout);
  }
  json_t *pins = add_array(object, "pinned");
  for (uint32_t i = 0; i < record->pin_count; i++) {
    const struct cf_pin *pin = &record->pins[i];
    uint32_t count = 0;
    const uint32_t *fields = cf_pinned_fields(writer->arena, record, pin, &count);
    json_t *item = add_object(pins);
    set_text(writer, item, "reason", pin->reason);
    set_text(writer, item, "kind", kinds[pin->kind]);
    set_field_names(writer, item, "fields", record, fields, count);
    set_place(writer, item, &pin->place);
    set(item, "certain", json_boolean(!pin->is_doubt));
    if (is_broken)
      set(item, "in_the_way", json_boolean(is_broken[i]));
  }
}

static void set_apply_limits(const struct writer *writer, json_t *object,
                             const struct cf_struct_analysis *entry) {
  uint32_t count = 0;
  const struct cf_pin *limits = cf_broken_edit_limits(writer->arena, entry, &count);
  json_t *items = count ? add_array(object, "apply_limits") : NULL;
  for (uint32_t i = 0; i < count; i++) {
    json_t *item = add_object(items);
    set_text(writer, item, "reason", limits[i].reason);
    set_place(writer, item, &limits[i].place);
  }
}

static json_t *suggestion_json(const struct writer *writer,
                               const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  const struct cf_suggestion *suggestion = entry->suggestion;
  json_t *object = json_object();
  set_count(object, "size", suggestion->size_bytes);
  set_count(object, "align", suggestion->align_bytes);
  json_t *fields = add_array(object, "fields");
  for (uint32_t i = 0; i < record->member_count; i++) {
    const struct cf_placement *placement = &suggestion->placements[i];
    uint64_t shift_bits = placement->offset_bits - record->members[placement->member].offset_bits;
    struct cf_field_range range =
        cf_fields_of_members(record, placement->member, placement->member);
    for (uint32_t k = range.first; k < range.end; k++) {
      json_t *item = add_object(fields);
      set_text(writer, item, "name", record->fields[k].name);
      set_position(item, &record->fields[k], record->fields[k].offset_bits + shift_bits);
      if (k == range.first && placement->padding_before_bytes)
        set_count(item, "padding_before", placement->padding_before_bytes);
    }
  }
  if (suggestion->padding_after_bytes)
    set_count(object, "padding_after", suggestion->padding_after_bytes);
  if (suggestion->has_misses) {
    set_count(object, "misses_before", suggestion->misses_before);
    set_count(object, "misses_after", suggestion->misses_after);
  }
  if (suggestion->may_slow_sweeps)
    json_object_set_new(object, "may_slow_sweeps", json_true());
  set_apply_limits(writer, object, entry);
  return object;
}

static void set_samples(const struct writer *writer, json_t *object,
                        const struct cf_struct_analysis *entry) {
  set_count(object, "misses", entry->misses);
  set_count(object, "avoidable_misses", entry->avoidable_misses);
  set_real(object, "lines_per_visit", entry->lines_per_visit);
  set_real(object, "fewest_lines_per_visit", entry->fewest_lines_per_visit);
  set_real(object, "used_share", entry->used_share);
  json_t *lines = add_array(object, "missing_lines");
  for (uint32_t i = 0; i < entry->miss_site_count; i++) {
    json_t *item = add_object(lines);
    set_place(writer, item, &writer->profile->sites[entry->miss_sites[i].site].place);
    set_count(item, "misses", entry->miss_sites[i].misses);
  }
  json_t *starts = add_array(object, "line_starts");
  for (uint32_t i = 0; i < entry->line_start_count; i++) {
    json_t *item = add_object(starts);
    set_count(item, "offset", entry->line_starts[i].offset_bytes);
    set_real(item, "visit_share", entry->line_starts[i].share);
  }
  json_t *affinities = add_array(object, "used_together");
  for (uint32_t i = 0; i < entry->affinity_count; i++) {
    json_t *item = add_object(affinities);
    set_field_names(writer, item, "fields", entry->record, entry->affinities[i].fields, 2);
    set_real(item, "visit_share", entry->affinities[i].share);
  }
}

static void set_hottest_lines(const struct writer *writer, json_t *object,
                              const struct cf_struct *record) {
  json_t *lines = add_array(object, "hottest_lines");
  for (uint32_t i = 0; i < record->line_count; i++) {
    json_t *item = add_object(lines);
    set_place(writer, item, &record->lines[i].place);
    set_count(item, "count", record->lines[i].count);
  }
}

static void add_struct(const struct writer *writer, json_t *structs,
                       const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  json_t *object = add_object(structs);
  set_text(writer, object, "id", cf_format(writer->arena, "%016" PRIx64, record->id));
  set_text(writer, object, "name", record->name);
  set_text(writer, object, "keyword", cf_struct_keyword(record));
  set_place(writer, object, &record->place);
  set_text(writer, object, "directory", writer->profile->units[record->unit].directory);
  set_count(object, "size", record->size_bytes);
  set_count(object, "align", record->align_bytes);
  set_count(object, "count", entry->count);
  set_count(object, "difference_score", entry->difference_score);
  set_count(object, "whole_loads", record->whole_loads);
  set_count(object, "whole_stores", record->whole_stores);
  set_fields(writer, object, entry);
  const struct cf_printer printer = {.arena = writer->arena, .report = writer->report};
  set_text(writer, object, "verdict", cf_verdict(&printer, entry));
  json_t *findings = add_array(object, "findings");
  for (uint32_t i = 0; i < entry->finding_count; i++)
    add_finding(writer, findings, entry, &entry->findings[i]);
  cf_json_set_outcome(writer->arena, object, writer->profile, entry);
  set_pins(writer, object, entry);
  set(object, "suggestion", entry->suggestion ? suggestion_json(writer, entry) : json_null());
  if (record->exported_by) {
    json_t *symbol = json_object();
    set(object, "exported_by", symbol);
    set_text(writer, symbol, "name", record->exported_by->name);
    set_place(writer, symbol, &record->exported_by->place);
  }
  set_field_names(writer, object, "contended_fields", record, entry->contended_fields,
                  entry->contended_field_count);
  if (entry->has_misses)
    set_samples(writer, object, entry);
  cf_json_set_struct_time(writer->arena, object, writer->report, entry);
  cf_json_set_struct_memory(writer->arena, writer->report, object, entry);
  set_hottest_lines(writer, object, record);
}

static void set_unowned_misses(const struct writer *writer, json_t *document) {
  const struct cf_analysis *analysis = &writer->report->analysis;
  set_count(document, "other_misses", analysis->unowned_misses);
  json_t *lines = add_array(document, "other_missing_lines");
  for (uint32_t i = 0; i < analysis->unowned_site_count; i++) {
    const struct cf_site *site = &writer->profile->sites[analysis->unowned_sites[i].site];
    json_t *item = add_object(lines);
    set_place(writer, item, &site->place);
    if (*site->variable && site->kind != CF_SITE_ARGUMENT)
      set_text(writer, item, "variable", site->variable);
    set_count(item, "misses", analysis->unowned_sites[i].misses);
  }
}

static void set_run(const struct writer *writer, json_t *document) {
  static const char *const bases[] = {[CF_BASIS_SAMPLES] = "samples",
                                      [CF_BASIS_TOO_FEW_SAMPLES] = "too-few-samples",
                                      [CF_BASIS_NO_SAMPLES] = "no-samples",
                                      [CF_BASIS_CACHE_TOO_LARGE] = "cache-too-large"};
  const struct cf_analysis *analysis = &writer->report->analysis;
  set_text(writer, document, "basis", bases[analysis->basis]);
  json_t *cache = json_object();
  set(document, "cache", cache);
  set_count(cache, "line_size", analysis->cache.line_bytes);
  set_count(cache, "size", analysis->cache.size_bytes);
  set_count(cache, "ways", analysis->cache.ways);
  set_count(document, "bursts", writer->profile->burst_count);
  if (analysis->basis == CF_BASIS_SAMPLES) {
    set_count(document, "accesses", analysis->accesses);
    set_count(document, "misses", analysis->misses);
    set_unowned_misses(writer, document);
  }
  cf_json_set_run_time(writer->arena, document, writer->report);
  set_count(document, "suppressed", writer->report->suppressed_count);
  json_t *processes = add_array(document, "processes");
  for (uint32_t i = 0; i < writer->profile->process_count; i++) {
    const struct cf_process_chunk *process = &writer->profile->processes[i].header;
    json_t *item = add_object(processes);
    set_text(writer, item, "program", process->program);
    set_count(item, "pid", process->pid);
    set(item, "exited", json_boolean(process->flags & CF_PROCESS_EXITED));
    set(item, "complete", json_boolean(!(process->flags & CF_PROCESS_INCOMPLETE)));
  }
}

json_t *cf_report_json(struct cf_arena *arena, const struct cf_report *report) {
  const struct cf_analysis *analysis = &report->analysis;
  struct writer writer = {arena, report, analysis->profile,
                          cf_evidence_gather(arena, analysis, analysis->struct_count, NULL)};
  json_t *document = json_object();
  set_count(document, "version", JSON_FORMAT_VERSION);
  set_run(&writer, document);
  cf_json_set_run_memory(arena, report, document);
  json_t *structs = add_array(document, "structs");
  for (uint32_t i = 0; i < analysis->struct_count; i++)
    add_struct(&writer, structs, &analysis->structs[i]);
  json_t *loose = add_array(document, "other_findings");
  for (uint32_t i = 0; i < analysis->loose_finding_count; i++)
    add_finding(&writer, loose, NULL, &analysis->loose_findings[i]);
  return document;
}

void cf_write_json(struct cf_text *out, const struct cf_report *report) {
  cf_json_append(out, cf_report_json(out->arena, report),
                 JSON_INDENT(2) | JSON_REAL_PRECISION(REAL_DIGITS));
  cf_text_printf(out, "\n");
}
