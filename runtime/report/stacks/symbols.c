#include "report/stacks/symbols.h"

#include "support/numbers.h"

#include <ctype.h>

/* With fewer, the analysis is over before the symbolizer would have got far. */
enum { MIN_BURSTS_TO_PREPARE = 32 };

/* The part of a function's name that sites and the symbolizer spell alike. */
static const char *bare_name(const char *name, size_t *size_bytes) {
  size_t end = strcspn(name, "<(");
  size_t start = end;
  while (start && (isalnum((unsigned char)name[start - 1]) || name[start - 1] == '_'))
    start--;
  *size_bytes = end - start;
  return name + start;
}

static bool is_same_function(const char *symbolized, const char *of_site) {
  size_t size_bytes;
  const char *name = bare_name(of_site, &size_bytes);
  const char *end = symbolized + strlen(symbolized);
  for (const char *at = symbolized;
       size_bytes && (at = memmem(at, (size_t)(end - at), name, size_bytes)); at++)
    if ((at == symbolized || strchr(": ", at[-1])) && strchr("<(.[", at[size_bytes]))
      return true;
  return strcmp(symbolized, of_site) == 0;
}

/* A stack was taken somewhere in the compiled function that holds the access, so the calls inlined
 * there count only from the access's own function outwards. Where that is not among them, only the
 * compiled function's name is known. */
static struct cf_frame_source callers_of_access(struct cf_frame_source symbol,
                                                struct cf_place access) {
  for (uint32_t i = 0; i < symbol.place_count; i++)
    if (is_same_function(symbol.places[i].function, access.function))
      return (struct cf_frame_source){symbol.places + i + 1, symbol.place_count - i - 1};
  struct cf_place *outermost = symbol.place_count ? &symbol.places[symbol.place_count - 1] : NULL;
  if (!outermost || !*outermost->function)
    return (struct cf_frame_source){0};
  *outermost = (struct cf_place){.file = "", .function = outermost->function};
  return (struct cf_frame_source){outermost, 1};
}

static bool is_in_c_library(const struct cf_profile *profile, struct cf_stack_frame frame) {
  return strstr(profile->modules[frame.module].path, "/libc.so.") != NULL;
}

/* Leaves out the frames that start every program or thread. Naming them would have the symbolizer
 * unpack the C library's debug information, which takes longer than all the rest. */
static uint32_t own_frame_count(const struct cf_profile *profile, const struct cf_stack *stack) {
  uint32_t count = stack->frame_count;
  if (count > 2 && is_in_c_library(profile, stack->frames[count - 2]))
    count--; /* a program's entry point is its own */
  while (count > 1 && is_in_c_library(profile, stack->frames[count - 1]))
    count--;
  return count;
}

static bool calls(const struct cf_site *site, const char *callee) {
  return site->kind == CF_SITE_ARGUMENT && strcmp(site->variable, callee) == 0;
}

/* Without -g, the profile still has the lines of the calls that hand an address to another source
 * file. Returns the caller's one such call of `callee`, or null if it has none or several. */
static const struct cf_site *only_call(const struct cf_profile *profile, const char *caller,
                                       const char *callee) {
  const struct cf_site *end = profile->sites + profile->site_count;
  const struct cf_site *found = profile->sites;
  while (found < end && !(calls(found, callee) && is_same_function(caller, found->place.function)))
    found++;
  if (found == end)
    return NULL;
  /* Another may lie in a function that was inlined into the caller, or that has its name. */
  for (const struct cf_site *other = profile->sites; other < end; other++)
    if (calls(other, callee) &&
        (other->function_site == found->function_site ||
         is_same_function(caller, other->place.function)) &&
        (other->place.line != found->place.line ||
         strcmp(other->place.file, found->place.file) != 0))
      return NULL;
  return found;
}

static void add_known_lines(const struct cf_profile *profile, struct cf_named_stack *named) {
  for (uint32_t i = 1; i < named->frame_count; i++) {
    struct cf_place *place = &named->frames[i].place;
    const char *callee = named->frames[i - 1].place.function;
    const struct cf_site *call = !place->line && *place->function && *callee
                                     ? only_call(profile, place->function, callee)
                                     : NULL;
    if (call)
      *place = (struct cf_place){call->place.file, place->function, call->place.line};
  }
}

static void add_frames(struct cf_arena *arena, const struct cf_profile *profile,
                       struct cf_named_stack *named, const struct cf_frame_source *symbols) {
  const struct cf_stack *stack = &profile->stacks[named->stack];
  for (uint32_t i = 0, count = own_frame_count(profile, stack); i < count; i++) {
    struct cf_named_frame frame = {.place = {.file = "", .function = ""},
                                   .module = profile->modules[stack->frames[i].module].path,
                                   .offset_bytes = stack->frames[i].offset_bytes};
    struct cf_frame_source symbol =
        i ? symbols[i] : callers_of_access(symbols[0], named->frames->place);
    if (i && !symbol.place_count)
      CF_APPEND(arena, named->frames, named->frame_count, frame);
    for (uint32_t j = 0; j < symbol.place_count; j++) {
      frame.place = symbol.places[j];
      CF_APPEND(arena, named->frames, named->frame_count, frame);
    }
    /* What calls main is the same in every program. */
    if (strcmp(named->frames[named->frame_count - 1].place.function, "main") == 0)
      return;
  }
}

struct cf_symbolizer cf_prepare_names(const struct cf_profile *profile) {
  if (!profile->stack_count || profile->burst_count < MIN_BURSTS_TO_PREPARE)
    return (struct cf_symbolizer){0};
  const struct cf_stack *commonest = profile->stacks;
  for (uint32_t i = 1; i < profile->stack_count; i++)
    if (profile->stacks[i].times_seen > commonest->times_seen)
      commonest = &profile->stacks[i];
  return cf_symbolizer_start(profile, commonest->frames, own_frame_count(profile, commonest));
}

void cf_name_stacks(struct cf_arena *arena, const struct cf_profile *profile,
                    struct cf_symbolizer *prepared, struct cf_named_stack *stacks,
                    size_t stack_count) {
  struct cf_stack_frame *frames = NULL;
  size_t frame_count = 0;
  for (size_t i = 0; i < stack_count; i++) {
    if (stacks[i].stack == CF_NONE)
      continue;
    const struct cf_stack *stack = &profile->stacks[stacks[i].stack];
    for (uint32_t j = 0, count = own_frame_count(profile, stack); j < count; j++)
      CF_APPEND(arena, frames, frame_count, stack->frames[j]);
  }
  const struct cf_frame_source *symbols =
      cf_symbolize(arena, profile, prepared, frames, frame_count);

  for (struct cf_named_stack *named = stacks; named < stacks + stack_count; named++) {
    named->frames = NULL;
    named->frame_count = 0;
    CF_APPEND(arena, named->frames, named->frame_count,
              (struct cf_named_frame){.place = profile->sites[named->site].place, .module = ""});
    if (named->stack == CF_NONE)
      continue;
    add_frames(arena, profile, named, symbols);
    add_known_lines(profile, named);
    symbols += own_frame_count(profile, &profile->stacks[named->stack]);
  }
}
