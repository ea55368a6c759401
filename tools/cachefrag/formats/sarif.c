/* The SARIF 2.1.0 report: one result for each finding of the JSON report. */
#include "cachefrag/formats/sarif_location.h"
#include "support/numbers.h"

enum { MAX_NAMES = 12, MAX_MISSING_LINES = 5, MAX_ALLOCATION_SITES = 5 };

/* In the order of enum cf_finding_kind. */
static const struct {
  const char *name, *level, *summary, *help;
} rules[] = {
    [CF_FINDING_HOT_COLD] = {"HotFieldsAmongCold", "warning",
                             "Fields that are used together lie on more cache lines than they need",
                             "Reorder the fields. `cachefrag apply` makes the patch."},
    [CF_FINDING_SPLIT] = {"ColdFieldsInHotStruct", "note",
                          "Fields that are seldom used make a hot struct larger than it need be",
                          "Move the cold fields to a struct of their own."},
    [CF_FINDING_FALSE_SHARING] = {"FalseSharing", "warning",
                                  "Threads write and use different data on one cache line",
                                  "Part the data with padding or alignment."},
    [CF_FINDING_SHRINK] = {"StructLargerThanNeeded", "note",
                           "Many objects of a struct are larger than they need be",
                           "Close its holes. `cachefrag apply` makes the patch."},
    [CF_FINDING_POOL] =
        {"ObjectsSpreadOut", "note",
         "Objects that are allocated one by one lie further apart than they need",
         "Allocate them from a pool. `cachefrag apply --allow=pool` makes the patch."},
    [CF_FINDING_ALIGN] = {"ElementsStraddleLines", "note",
                          "Elements of an array straddle cache lines that they would fit",
                          "Align the array. `cachefrag apply --allow=align` makes the patch."},
    [CF_FINDING_EMBED] = {"ObjectBehindSolePointer", "note",
                          "An object is reached only through another, at the cost of a second wait",
                          "Keep the object in place of the pointer to it."},
};

static const char *text_of(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static long long number_of(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

/* In a message, braces mark arguments and brackets mark links. */
static json_t *message(struct cf_arena *arena, const char *text) {
  struct cf_text escaped = {.arena = arena};
  for (; *text; text++) {
    if (strchr("{}[]", *text))
      cf_text_append(&escaped, strchr("{}", *text) ? text : "\\", 1);
    cf_text_append(&escaped, text, 1);
  }
  return json_pack("{so}", "text", cf_json_text(arena, escaped.bytes));
}

/* `fields` holds names, or objects that have one. */
static void append_names(struct cf_text *out, const json_t *fields, size_t limit) {
  size_t count = json_array_size(fields);
  for (size_t i = 0; i < CF_MIN(count, limit); i++) {
    const json_t *field = json_array_get(fields, i);
    cf_text_printf(out, "%s", i ? ", " : "");
    if (number_of(field, "padding_before"))
      cf_text_printf(out, "(%lld bytes of padding), ", number_of(field, "padding_before"));
    cf_text_printf(out, "%s",
                   json_is_string(field) ? json_string_value(field) : text_of(field, "name"));
  }
  if (count > limit)
    cf_text_printf(out, " and %zu more", count - limit);
}

static const char *describe_side(struct cf_arena *arena, const json_t *side) {
  const char *data = text_of(side, "variable");
  if (*text_of(side, "field"))
    data = cf_format(arena, "%s.%s", text_of(side, "struct"), text_of(side, "field"));
  const char *actor = json_object_get(side, "pid") ? "pid" : "thread";
  return cf_format(arena, "%s %lld %s %s", actor, number_of(side, actor),
                   json_is_true(json_object_get(side, "writes")) ? "writes" : "reads",
                   *data ? data : "other data");
}

static void append_suggestion(struct cf_text *out, const json_t *suggestion) {
  cf_text_printf(out, " Suggested order: ");
  append_names(out, json_object_get(suggestion, "fields"), SIZE_MAX);
  if (number_of(suggestion, "padding_after"))
    cf_text_printf(out, ", (%lld bytes of padding)", number_of(suggestion, "padding_after"));
  cf_text_printf(out, ".");
  if (json_object_get(suggestion, "may_slow_sweeps"))
    cf_text_printf(out, " Time it before you keep it: %s.", CF_SWEEP_WARNING);
}

static void append_list(struct cf_text *out, const char *opening, const json_t *fields) {
  if (!json_array_size(fields))
    return;
  cf_text_printf(out, "%s", opening);
  append_names(out, fields, MAX_NAMES);
  cf_text_printf(out, ".");
}

static void append_shrink(struct cf_text *out, const json_t *finding) {
  const json_t *trim = json_object_get(finding, "trim");
  if (json_object_get(finding, "order"))
    cf_text_printf(out, "without its holes it would take %lld bytes.", number_of(finding, "size"));
  else
    cf_text_printf(out, "it is just too large for a smaller size class.");
  if (trim)
    cf_text_printf(out, " Changing fields could bring it to %lld bytes.", number_of(trim, "size"));
  append_list(out, " Never read: ", json_object_get(trim, "unread_fields"));
  append_list(out, " Might fit half the bits: ", json_object_get(trim, "narrowed_fields"));
}

static void append_problem(struct cf_text *out, enum cf_finding_kind kind, const json_t *finding) {
  const json_t *fields = json_object_get(finding, "fields");
  const json_t *sides = json_object_get(finding, "sides");
  switch (kind) {
  case CF_FINDING_FALSE_SHARING:
    cf_text_printf(out, "%s while %s on the same cache line.",
                   describe_side(out->arena, json_array_get(sides, 0)),
                   describe_side(out->arena, json_array_get(sides, 1)));
    if (number_of(finding, "padded_element_size"))
      cf_text_printf(out, " Pad each element of the array to %lld bytes.",
                     number_of(finding, "padded_element_size"));
    break;
  case CF_FINDING_SPLIT:
    if (!json_array_size(fields))
      cf_text_printf(out, "sweeps would be best served by an array for each field.");
    append_list(out, "these cold fields could move out: ", fields);
    break;
  case CF_FINDING_SHRINK:
    append_shrink(out, finding);
    break;
  case CF_FINDING_POOL:
    cf_text_printf(out, "in a pool its objects would lie %lld bytes apart.",
                   number_of(finding, "size"));
    break;
  case CF_FINDING_ALIGN:
    cf_text_printf(out, "aligned to %lld bytes, its elements would straddle fewer cache lines.",
                   number_of(finding, "align"));
    break;
  case CF_FINDING_EMBED:
    cf_text_printf(out, "it could hold the %s", text_of(finding, "target"));
    append_list(out, " that is reached only through ", fields);
    break;
  default:
    append_list(out, "these hot fields lie among cold ones: ", fields);
  }
}

static const char *describe(struct cf_arena *arena, enum cf_finding_kind kind,
                            const json_t *finding, const json_t *record) {
  struct cf_text out = {.arena = arena};
  const json_t *suggestion = json_object_get(record, "suggestion");
  if (record)
    cf_text_printf(&out, "%s %s: ", text_of(record, "keyword"), text_of(record, "name"));
  append_problem(&out, kind, finding);
  if (number_of(finding, "avoidable_misses"))
    cf_text_printf(&out, " An estimated %lld L1 misses can be avoided.",
                   number_of(finding, "avoidable_misses"));
  if (number_of(finding, "bytes_saving") > 0)
    cf_text_printf(&out, " An estimated %lld bytes can be saved.",
                   number_of(finding, "bytes_saving"));
  bool needs_order = kind == CF_FINDING_HOT_COLD || kind == CF_FINDING_FALSE_SHARING ||
                     json_object_get(finding, "order");
  if (needs_order && json_is_object(suggestion))
    append_suggestion(&out, suggestion);
  if (number_of(record, "saving_without_pins"))
    cf_text_printf(&out, " Without its pins, a new layout would avoid %lld L1 misses.",
                   number_of(record, "saving_without_pins"));
  return out.bytes;
}

static void add_related(const struct cf_sarif_paths *paths, json_t *related, const json_t *place,
                        const char *directory, const char *text) {
  json_t *location = cf_sarif_location(paths, place, directory);
  if (!location)
    return;
  json_object_set_new(location, "id", cf_json_count(json_array_size(related)));
  json_object_set_new(location, "message", message(paths->arena, text));
  json_array_append_new(related, location);
}

static json_t *related_locations(const struct cf_sarif_paths *paths, const json_t *finding,
                                 const json_t *record, const char *directory) {
  json_t *related = json_array();
  const json_t *sides = json_object_get(finding, "sides");
  const json_t *lines = sides ? NULL : json_object_get(record, "missing_lines");
  for (size_t i = 0; i < json_array_size(sides); i++)
    add_related(paths, related, json_array_get(sides, i), directory,
                describe_side(paths->arena, json_array_get(sides, i)));
  for (size_t i = 0; i < CF_MIN(json_array_size(lines), MAX_MISSING_LINES); i++)
    add_related(paths, related, json_array_get(lines, i), directory,
                cf_format(paths->arena, "an estimated %lld L1 misses",
                          number_of(json_array_get(lines, i), "misses")));
  const json_t *sites =
      json_object_get(finding, "size") ? json_object_get(record, "allocation_sites") : NULL;
  for (size_t i = 0; i < CF_MIN(json_array_size(sites), MAX_ALLOCATION_SITES); i++)
    add_related(paths, related, json_array_get(sites, i), directory, "allocated here");
  return related;
}

/* It leaves out lines, threads and figures, so that a finding stays the same from run to run. */
static json_t *fingerprint(struct cf_arena *arena, const json_t *finding, const json_t *record) {
  const char *names[2];
  for (size_t i = 0; i < CF_LENGTH(names); i++) {
    const json_t *side = json_array_get(json_object_get(finding, "sides"), i);
    names[i] = text_of(side, *text_of(side, "field") ? "field" : "variable");
  }
  bool is_swapped = strcmp(names[0], names[1]) > 0;
  return cf_json_text(arena,
                      cf_format(arena, "%s:%s:%s:%s", text_of(finding, "kind"),
                                text_of(record, "name"), names[is_swapped], names[!is_swapped]));
}

/* `record` is null for a finding in which no struct takes part. */
static void add_results(const struct cf_sarif_paths *paths, json_t *results, const json_t *findings,
                        const json_t *record) {
  const char *directory = text_of(record, "directory");
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    size_t kind = 0;
    while (kind + 1 < CF_LENGTH(rules) &&
           strcmp(cf_finding_kind_name(kind), text_of(finding, "kind")) != 0)
      kind++;
    const json_t *place = record ? record : json_array_get(json_object_get(finding, "sides"), 0);
    json_array_append_new(
        results,
        json_pack("{ss si ss so s[o*] so s{so}}", "ruleId", cf_finding_kind_name(kind), "ruleIndex",
                  (int)kind, "level", rules[kind].level, "message",
                  message(paths->arena, describe(paths->arena, kind, finding, record)), "locations",
                  cf_sarif_location(paths, place, directory), "relatedLocations",
                  related_locations(paths, finding, record, directory), "partialFingerprints",
                  "cachefrag/v1", fingerprint(paths->arena, finding, record)));
  }
}

static json_t *describe_rules(void) {
  json_t *descriptors = json_array();
  for (size_t kind = 0; kind < CF_LENGTH(rules); kind++)
    json_array_append_new(descriptors,
                          json_pack("{ss ss s{ss} s{ss} s{ss} s{ss} s{s[s]}}", "id",
                                    cf_finding_kind_name(kind), "name", rules[kind].name,
                                    "shortDescription", "text", rules[kind].summary,
                                    "fullDescription", "text", rules[kind].summary, "help", "text",
                                    rules[kind].help, "defaultConfiguration", "level",
                                    rules[kind].level, "properties", "tags", "performance"));
  return descriptors;
}

void cf_write_sarif(struct cf_text *out, const struct cf_report *report) {
  struct cf_sarif_paths paths = cf_sarif_paths_make(out->arena, report);
  json_t *document = cf_report_json(out->arena, report);
  const json_t *structs = json_object_get(document, "structs");
  json_t *results = json_array();
  for (size_t i = 0; i < json_array_size(structs); i++)
    add_results(&paths, results, json_object_get(json_array_get(structs, i), "findings"),
                json_array_get(structs, i));
  add_results(&paths, results, json_object_get(document, "other_findings"), NULL);
  json_decref(document);

  json_t *tool = json_pack("{s{ss ss so}}", "driver", "name", "cachefrag", "version",
                           CACHEFRAG_VERSION, "rules", describe_rules());
  cf_json_append(out,
                 json_pack("{ss ss s[{so so so}]}", "$schema",
                           "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                           "runs", "tool", tool, "originalUriBaseIds", cf_sarif_base_uris(&paths),
                           "results", results),
                 JSON_INDENT(2));
  cf_text_printf(out, "\n");
}
