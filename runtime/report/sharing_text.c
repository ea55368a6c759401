#include "report/sharing_text.h"

#include "support/numbers.h"

#include <inttypes.h>

enum { SHOWN_FRAMES = 4, NAME_COLUMNS = 60 };

/* From here on, the frames are the C library's and say nothing. */
static bool starts_thread(const char *function) {
  static const char prefix[] = "__libc_start";
  return strcmp(function, "start_thread") == 0 || strncmp(function, prefix, strlen(prefix)) == 0;
}

void cf_print_stack(const struct cf_printer *printer, const struct cf_named_stack *stack) {
  for (uint32_t i = 0; stack && i < cf_shown_count(printer, stack->frame_count, SHOWN_FRAMES);
       i++) {
    const struct cf_named_frame *frame = &stack->frames[i];
    if (i && !printer->full && starts_thread(frame->place.function))
      break;
    cf_text_printf(printer->out, "       #%u ", i);
    if (*frame->place.file || !*frame->module)
      cf_text_printf(printer->out, "%s\n", cf_shown_place(printer, &frame->place));
    else
      cf_text_printf(printer->out, "%s%s(%s+0x%" PRIx64 ")\n",
                     cf_shown(printer, frame->place.function, CF_PAGE_COLUMNS),
                     *frame->place.function ? " " : "",
                     cf_shown_line(printer, &(struct cf_place){.file = frame->module}),
                     frame->offset_bytes);
  }
}

static const char *shown_memory(const struct cf_printer *printer,
                                const struct cf_sharing_side *side) {
  const struct cf_profile *profile = printer->report->analysis.profile;
  const char *variable = cf_shown(printer, profile->sites[side->site].variable, NAME_COLUMNS);
  if (side->struct_index == CF_NONE)
    return *variable ? variable : "memory of no known struct";
  const struct cf_struct *record = &profile->structs[side->struct_index];
  const char *name = cf_shown(printer, record->name, NAME_COLUMNS);
  if (side->field != CF_NONE)
    name = cf_format(printer->arena, "%s.%s", name,
                     cf_shown(printer, record->fields[side->field].name, NAME_COLUMNS));
  return *variable ? cf_format(printer->arena, "%s in %s", name, variable) : name;
}

static const char *shown_thread(const struct cf_printer *printer, const struct cf_finding *finding,
                                const struct cf_sharing_side *side) {
  if (finding->sides[0].process == finding->sides[1].process)
    return cf_format(printer->arena, "thread T%u", side->thread);
  const struct cf_process_chunk *process =
      &printer->report->analysis.profile->processes[side->process].header;
  return cf_format(printer->arena, "process %u (%s)", process->pid,
                   cf_shown(printer, process->program, NAME_COLUMNS));
}

void cf_print_false_sharing(const struct cf_printer *printer, const struct cf_finding *finding) {
  static const char *const scopes[] = {[CF_SHARING_ONE_OBJECT] = "within one object",
                                       [CF_SHARING_ARRAY_NEIGHBOURS] =
                                           "between neighbours in an array",
                                       [CF_SHARING_SEPARATE_OBJECTS] = "between separate objects"};
  CF_SAY(printer, "%sFalse sharing%s %s costs about %s misses:", printer->color.bad,
         printer->color.plain, scopes[finding->scope],
         cf_rounded(printer->arena, finding->avoidable_misses));
  for (size_t i = 0; i < CF_LENGTH(finding->sides); i++) {
    const struct cf_sharing_side *side = &finding->sides[i];
    cf_text_printf(printer->out, "     %s %s %s%s%s\n", shown_thread(printer, finding, side),
                   side->writes ? "writes" : "reads", printer->color.bold,
                   shown_memory(printer, side), printer->color.plain);
    cf_print_stack(printer, cf_evidence_of_side(&printer->evidence, side));
  }
  if (finding->padded_element_bytes)
    CF_SAY(printer, "%sPad%s each element of that array to %u bytes, in a struct of its own.",
           printer->color.good, printer->color.plain, finding->padded_element_bytes);
  if (finding->is_array_pinned)
    CF_SAY(printer, "Pins keep that array from growing, so let the threads use a padded one "
                    "outside the struct.");
}
