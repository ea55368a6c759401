/* Sums saved processes into a cf_profile. A process costs its own size: it only adds to how often
 * each run ran, and the uses are multiplied out once, at the end. */
#include "profile/read/read.h"

#include "profile/read/burst_budget.h"
#include "profile/read/census_builder.h"
#include "profile/read/input_limits.h"
#include "profile/read/process_reader.h"
#include "profile/read/run_counts.h"
#include "profile/read/struct_builder.h"
#include "support/numbers.h"
#include "support/sort.h"

struct loader {
  struct cf_arena *arena;
  struct cf_arena scratch;
  struct cf_profile *profile;
  struct cf_process_reader reader;
  struct cf_struct_builder structs;
  struct cf_burst_budget bursts;
  struct cf_census_builder census;
  struct cf_run_counts runs;
  /* Of each unit, among the profile's; CF_NONE until a process with samples has the unit. */
  uint32_t *first_sites;
  uint32_t unit_count;
  struct cf_map modules;          /* by path and build id */
  struct cf_map traced_functions; /* a set, by the hashes of their symbols */
};

static struct cf_unit describe_unit(struct cf_arena *arena, const struct cf_tables *tables) {
  struct cf_unit unit = {.directory = tables->strings + tables->header.directory,
                         .main_file = tables->strings + tables->header.main_file,
                         .facts = {tables->facts, tables->counts[CF_TABLE_FACTS]},
                         .argument_count = tables->counts[CF_TABLE_ARGUMENTS],
                         .source_count = tables->counts[CF_TABLE_SOURCES],
                         .struct_count = tables->counts[CF_TABLE_STRUCTS]};
  unit.arguments = CF_NEW(arena, const char *, unit.argument_count);
  unit.sources = CF_NEW(arena, struct cf_source, unit.source_count);
  unit.struct_ids = CF_NEW(arena, uint64_t, unit.struct_count);
  for (uint32_t i = 0; i < unit.argument_count; i++)
    unit.arguments[i] = tables->strings + tables->arguments[i];
  for (uint32_t i = 0; i < unit.source_count; i++) {
    const struct cf_abi_source *source = &tables->sources[i];
    unit.sources[i] = (struct cf_source){tables->strings + source->path, source->content_hash,
                                         source->size_bytes};
  }
  for (uint32_t i = 0; i < unit.struct_count; i++)
    unit.struct_ids[i] = tables->structs[i].id;
  return unit;
}

static bool add_new_units(struct loader *loader) {
  struct cf_profile *profile = loader->profile;
  while (profile->unit_count < loader->reader.tables_count) {
    const struct cf_tables *tables = &loader->reader.tables[profile->unit_count];
    if (!cf_structs_describe(&loader->structs, tables, profile->unit_count))
      return cf_chunks_damaged(&loader->reader.stream, "two different structs have one id");
    CF_APPEND(loader->arena, profile->units, profile->unit_count,
              describe_unit(loader->arena, tables));
    for (uint32_t i = 0; i < tables->counts[CF_TABLE_TRACED_FUNCTIONS]; i++)
      *cf_map_entry(&loader->scratch, &loader->traced_functions, tables->traced_functions[i]) = 0;
    CF_APPEND(&loader->scratch, loader->first_sites, loader->unit_count, CF_NONE);
  }
  return true;
}

static int by_first_own_site(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_site_range *a = left;
  const struct cf_site_range *b = right;
  return CF_COMPARE(a->first_own_site, b->first_own_site);
}

static bool map_sites(struct loader *loader, const struct cf_saved_process *saved,
                      struct cf_process *process) {
  struct cf_profile *profile = loader->profile;
  process->site_ranges = CF_NEW(loader->arena, struct cf_site_range, saved->unit_count);
  for (uint32_t i = 0; i < saved->unit_count; i++) {
    const struct cf_saved_unit *unit = &saved->units[i];
    uint32_t *first_site = &loader->first_sites[unit->tables];
    uint32_t count = loader->reader.tables[unit->tables].counts[CF_TABLE_SITES];
    if (*first_site == CF_NONE) {
      if (count > CF_MAX_SITES - profile->site_count)
        return cf_chunks_over_limit(&loader->reader.stream, CF_MAX_SITES, "traced instructions");
      *first_site = profile->site_count;
      profile->site_count += count;
    }
    if (count)
      process->site_ranges[process->site_range_count++] =
          (struct cf_site_range){unit->first_site, *first_site, count};
  }
  cf_sort(loader->arena, process->site_ranges, process->site_range_count,
          sizeof *process->site_ranges, by_first_own_site, NULL);
  return true;
}

static uint32_t intern_module(struct loader *loader, const struct cf_module *module) {
  struct cf_profile *profile = loader->profile;
  uint64_t key = cf_mix(cf_hash_text(module->path)) ^
                 cf_hash_bytes(module->header.build_id, module->header.build_id_bytes);
  uint32_t *index = cf_map_entry(&loader->scratch, &loader->modules, key);
  if (*index == CF_MAP_ABSENT) {
    *index = profile->module_count;
    CF_APPEND(loader->arena, profile->modules, profile->module_count,
              (struct cf_module){cf_arena_string(loader->arena, module->path), module->header});
  }
  return *index;
}

/* A stack ends at the first frame whose module was not saved. */
static void add_stacks(struct loader *loader, const struct cf_saved_process *saved,
                       const struct cf_process *process) {
  struct cf_profile *profile = loader->profile;
  uint32_t *modules = CF_NEW(&loader->reader.process_arena, uint32_t, saved->module_count);
  for (uint32_t i = 0; i < saved->module_count; i++)
    modules[i] = intern_module(loader, &saved->modules[i]);
  for (uint32_t i = 0; i < saved->stack_count; i++) {
    const struct cf_stack *own = &saved->stacks[i];
    struct cf_stack stack = {.process = profile->process_count,
                             .thread = own->thread,
                             .function_site = cf_process_site(process, own->function_site),
                             .times_seen = own->times_seen,
                             .frames =
                                 CF_NEW(loader->arena, struct cf_stack_frame, own->frame_count)};
    for (uint32_t k = 0; k < own->frame_count && own->frames[k].module < saved->module_count; k++)
      stack.frames[stack.frame_count++] = (struct cf_stack_frame){
          .offset_bytes = own->frames[k].offset_bytes, .module = modules[own->frames[k].module]};
    if (stack.function_site != CF_NONE && stack.frame_count)
      CF_APPEND(loader->arena, profile->stacks, profile->stack_count, stack);
  }
}

static bool add_process(struct cf_process_reader *reader, const struct cf_saved_process *saved) {
  struct loader *loader = reader->context;
  struct cf_profile *profile = loader->profile;
  struct cf_process process = {.header = saved->header,
                               .units = CF_NEW(loader->arena, uint32_t, saved->unit_count),
                               .unit_count = saved->unit_count};
  for (uint32_t i = 0; i < saved->unit_count; i++)
    process.units[i] = saved->units[i].tables;
  if (!add_new_units(loader) || (saved->burst_count && !map_sites(loader, saved, &process)))
    return false;
  if (!cf_census_add_process(&loader->census, reader, saved, profile->process_count))
    return cf_chunks_damaged(&reader->stream, "bad allocation site");
  cf_run_counts_add(&loader->runs, reader, saved);
  cf_budget_add(&loader->bursts, profile->process_count, saved, (struct cf_chunk_span){0},
                &reader->burst_arena);
  add_stacks(loader, saved, &process);
  for (uint32_t i = 0; i < saved->region_count; i++)
    CF_APPEND(loader->arena, process.regions, process.region_count, saved->regions[i]);
  CF_APPEND(loader->arena, profile->processes, profile->process_count, process);
  return true;
}

static bool calls_traced_function(const struct loader *loader, const struct cf_tables *tables,
                                  const struct cf_abi_site *site) {
  return site->kind == CF_SITE_ARGUMENT &&
         cf_map_find(&loader->traced_functions,
                     cf_hash_text_prefix(tables->strings + site->variable,
                                         CF_HASHED_SYMBOL_BYTES)) != CF_MAP_ABSENT;
}

static void describe_sites(const struct loader *loader, uint32_t unit) {
  struct cf_profile *profile = loader->profile;
  const struct cf_tables *tables = &loader->reader.tables[unit];
  uint32_t first_site = loader->first_sites[unit];
  for (uint32_t i = 0; i < tables->counts[CF_TABLE_SITES]; i++) {
    const struct cf_abi_site *row = &tables->sites[i];
    uint32_t struct_index = row->struct_index;
    if (struct_index != CF_NONE)
      struct_index = cf_profile_find_struct(profile, tables->structs[struct_index].id);
    profile->sites[first_site + i] = (struct cf_site){
        .struct_index = struct_index,
        .offset_bytes = row->offset_bytes,
        .size_bytes = row->size_bytes,
        .function_site = first_site + row->function_site,
        .unit = unit,
        .kind = row->kind,
        .flags =
            row->flags | (calls_traced_function(loader, tables, row) ? CF_SITE_TRACED_CALLEE : 0),
        .variable = tables->strings + row->variable,
        .place = cf_tables_place(tables, row->place)};
  }
}

static void start(struct loader *loader, struct cf_arena *arena) {
  struct cf_profile *profile = CF_NEW(arena, struct cf_profile, 1);
  *loader = (struct loader){
      .arena = arena,
      .scratch = cf_arena_scratch(arena),
      .profile = profile,
      .reader = {.arena = arena, .take = add_process, .context = loader},
      .bursts = {.scratch = &loader->scratch, .limit_bytes = CF_MAX_KEPT_BURST_BYTES},
      .runs = {.arena = &loader->scratch},
      .census = {.arena = arena, .scratch = &loader->scratch},
      .structs = {.arena = arena, .scratch = &loader->scratch, .profile = profile}};
}

static void add_drawn_bursts(struct loader *loader) {
  struct cf_profile *profile = loader->profile;
  uint32_t count = 0;
  const struct cf_drawn_process *drawn = cf_budget_finish(&loader->bursts, loader->arena, &count);
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t k = 0; k < drawn[i].burst_count; k++)
      CF_APPEND(loader->arena, profile->bursts, profile->burst_count, drawn[i].bursts[k]);
}

static struct cf_profile *finish(struct loader *loader, bool whole) {
  add_drawn_bursts(loader);
  struct cf_profile *profile = whole ? loader->profile : NULL;
  if (profile) {
    profile->sites = CF_NEW(loader->arena, struct cf_site, profile->site_count);
    for (uint32_t i = 0; i < loader->unit_count; i++) {
      const struct cf_unit_runs *runs = &loader->runs.units[i];
      const struct cf_tables *tables = &loader->reader.tables[i];
      cf_structs_add_unit(&loader->structs, tables, runs->counts);
      profile->units[i].use_count = cf_count_uses(tables, runs);
      profile->units[i].unsampled_use_count = runs->unsampled_use_count;
      cf_structs_add_edit_limits(&loader->structs, tables);
      profile->units[i].is_in_shared_library = runs->flags & CF_UNIT_IN_SHARED_LIBRARY;
      if (profile->units[i].is_in_shared_library)
        cf_structs_add_exports(&loader->structs, tables);
      if (loader->first_sites[i] != CF_NONE)
        describe_sites(loader, i);
    }
    cf_structs_finish(&loader->structs);
    cf_census_finish(&loader->census, profile);
  }
  cf_arena_release(&loader->scratch);
  return profile;
}

struct cf_profile *cf_profile_load_watched(struct cf_arena *arena, const char *const *paths,
                                           size_t path_count, struct cf_reading_progress progress,
                                           struct cf_error *error) {
  struct loader loader;
  start(&loader, arena);
  loader.reader.progress = progress;
  return finish(&loader, cf_read_files(&loader.reader, paths, path_count, error));
}

struct cf_profile *cf_profile_load(struct cf_arena *arena, const char *const *paths,
                                   size_t path_count, struct cf_error *error) {
  return cf_profile_load_watched(arena, paths, path_count, (struct cf_reading_progress){0}, error);
}

struct cf_profile *cf_profile_from_chunks(struct cf_arena *arena, const struct cf_chunk_span *spans,
                                          size_t span_count, struct cf_error *error) {
  struct loader loader;
  start(&loader, arena);
  return finish(&loader, cf_read_spans(&loader.reader, spans, span_count, error));
}
