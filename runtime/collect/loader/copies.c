#include "collect/loader/copies.h"

#include "cachefrag/cachefrag.h"
#include "cachefrag_timing.h"
#include "collect/loader/loader.h"
#include "collect/system/cpu.h"
#include "collect/system/system.h"
#include "support/numbers.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#define NOTE_NAME "cachefrag"

/* The note's content is the distance from there to its copy's entry points. */
__asm__(".pushsection .note.cachefrag, \"a\", %note\n .balign 4\n"
        ".long 2f - 1f, 4, 1\n"
        "1: .asciz \"" NOTE_NAME "\"\n 2: .balign 4\n"
        ".long cf_own_entry_points - .\n"
        ".popsection");

__attribute__((used, visibility("hidden"))) const struct cf_entry_points cf_own_entry_points = {
    .size_bytes = sizeof(struct cf_entry_points),
    .thread_state_offset = cf_thread_state_offset,
    .register_unit = __cachefrag_register,
    .attach = __cachefrag_attach,
    .sample = __cachefrag_sample,
    .after_raw_fork = __cachefrag_after_raw_fork,
    .after_mlockall = __cachefrag_after_mlockall,
    .report = __cachefrag_report,
    .reset = __cachefrag_reset,
    .pause = __cachefrag_pause,
    .resume = __cachefrag_resume,
    .allocated = __cachefrag_allocated,
    .freeing = __cachefrag_freeing,
    .filter = __cachefrag_filter,
    .before_system_call = __cachefrag_before_system_call,
};

const struct cf_entry_points *cf_leader;

/* As it was before this copy's own module was changed. */
static int64_t own_offset_bytes;

static const struct cf_entry_points *find_in_notes(uintptr_t next, const Elf64_Phdr *segment) {
  size_t align_bytes = segment->p_align == 8 ? 8 : 4;
  for (uintptr_t end = next + segment->p_memsz; next + sizeof(Elf64_Nhdr) <= end;) {
    const Elf64_Nhdr *note = (const Elf64_Nhdr *)next;
    uintptr_t content = cf_round_up((uintptr_t)(note + 1) + note->n_namesz, align_bytes);
    next = cf_round_up(content + note->n_descsz, align_bytes);
    if (next <= end && note->n_namesz == sizeof NOTE_NAME &&
        memcmp(note + 1, NOTE_NAME, sizeof NOTE_NAME) == 0)
      return (const struct cf_entry_points *)(content + (uintptr_t)*(const int32_t *)content);
  }
  return NULL;
}

/* A copy that is older than this one could not take all of its calls. */
static int stop_at_first_copy(struct dl_phdr_info *module, size_t size_bytes, void *unused) {
  (void)size_bytes, (void)unused;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &module->dlpi_phdr[i];
    const struct cf_entry_points *copy =
        segment->p_type == PT_NOTE ? find_in_notes(module->dlpi_addr + segment->p_vaddr, segment)
                                   : NULL;
    if (copy && copy->size_bytes >= sizeof *copy) {
      cf_leader = copy == &cf_own_entry_points ? NULL : copy;
      return 1;
    }
  }
  return 0;
}

void cf_find_leader(void) {
  own_offset_bytes = cf_thread_state_offset();
  dl_iterate_phdr(stop_at_first_copy, NULL);
  /* Code that reads this copy's filter must then call in for every block that it frees. */
  if (cf_leader && cf_leader->filter != __cachefrag_filter)
    memset(__cachefrag_filter, 1, sizeof __cachefrag_filter);
  /* The thunks that units share lie in this copy's own module. */
  if (cf_leader)
    cf_share_thread_state(&cf_leader);
}

/* The module's segment of this type that holds the address, or any if that is null; else null. */
static const Elf64_Phdr *find_segment(const struct dl_phdr_info *module, uint32_t type,
                                      const void *address) {
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &module->dlpi_phdr[i];
    if (segment->p_type == type &&
        (!address || (uintptr_t)address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz))
      return segment;
  }
  return NULL;
}

/* The loader has made the relocated data read-only, up to its last whole page. */
static void overwrite(const struct dl_phdr_info *module, int64_t *slot, int64_t value) {
  size_t page_bytes = cf_page_bytes();
  char *page = (char *)slot - (uintptr_t)slot % page_bytes;
  bool is_protected = find_segment(module, PT_GNU_RELRO, page + page_bytes - 1) != NULL;
  if (is_protected && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0)
    return;
  *slot = value;
  if (is_protected)
    mprotect(page, page_bytes, PROT_READ);
}

/* Code finds the state by an offset that the loader has stored in its module. */
static int redirect_if_it_holds(struct dl_phdr_info *module, size_t size_bytes, void *address) {
  (void)size_bytes;
  const Elf64_Phdr *segment = find_segment(module, PT_DYNAMIC, NULL);
  if (!segment || !find_segment(module, PT_LOAD, address))
    return 0;
  const Elf64_Dyn *dynamic = (const Elf64_Dyn *)(module->dlpi_addr + segment->p_vaddr);
  const Elf64_Rela *relocations = cf_dynamic_table(dynamic, DT_RELA, module->dlpi_addr);
  size_t count = cf_dynamic_value(dynamic, DT_RELASZ) / sizeof *relocations;
  /* The first DT_RELACOUNT, which are most of them, are of another kind. */
  for (size_t i = cf_dynamic_value(dynamic, DT_RELACOUNT); i < count; i++) {
    int64_t *slot = (int64_t *)(module->dlpi_addr + relocations[i].r_offset);
    if (ELF64_R_TYPE(relocations[i].r_info) == CF_THREAD_OFFSET_RELOCATION &&
        *slot == own_offset_bytes)
      overwrite(module, slot, cf_leader->thread_state_offset());
  }
  return 1;
}

void cf_share_thread_state(const void *address) {
  if (cf_leader->thread_state_offset() != own_offset_bytes)
    dl_iterate_phdr(redirect_if_it_holds, (void *)address);
}
