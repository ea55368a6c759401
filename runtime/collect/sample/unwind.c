/* libunwind calls malloc, keeps descriptors, and exports names that clash with the C++ runtime's.
 * So it is never linked, and is loaded only into a throw-away copy of the process. */
#include "collect/sample/unwind.h"

#include "profile/build_id.h"
#include "support/isolated.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_MS = 3000, MAX_RUNTIME_FRAMES = 8 };

/* libunwind also passes its own arguments to the accessors, so they cannot carry this. */
static const struct cf_snapshot *current;

struct mapping {
  uint64_t address;           /* the one that is asked about */
  uint64_t start, end;        /* of its segment */
  struct dl_phdr_info module; /* only what every version of the C library sets */
};

static int match_segment(struct dl_phdr_info *module, size_t size_bytes, void *context) {
  (void)size_bytes;
  struct mapping *mapping = context;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    uint64_t start = module->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
        mapping->address - start < segment->p_memsz) {
      mapping->start = start;
      mapping->end = start + segment->p_memsz;
      memcpy(&mapping->module, module, offsetof(struct dl_phdr_info, dlpi_adds));
      return 1;
    }
  }
  return 0;
}

/* The readable segment of a loaded module that holds the address, or null. */
static const struct mapping *find_mapping(uint64_t address) {
  static struct mapping last;
  last.address = address;
  if ((address >= last.start && address < last.end) || dl_iterate_phdr(match_segment, &last))
    return &last;
  return NULL;
}

static const void *as_pointer(uint64_t address) { return (const void *)(uintptr_t)address; }

#ifdef CF_UNWIND_LIBRARY
#include <libunwind.h>

/* The library's header turns each name into one for this processor. */
#define QUOTE(text) #text
#define FIND(library, name) ((__typeof__(&(name)))dlsym(library, QUOTE(name)))

static struct {
  __typeof__(unw_init_remote) *init_remote;
  __typeof__(unw_step) *step;
  __typeof__(unw_get_reg) *get_reg;
  unw_addr_space_t space;
} unwinder;

typedef unw_cursor_t stack_cursor;

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes,
                       void *context) {
  (void)space, (void)context;
  uint64_t offset_bytes = address - current->registers[CF_STACK_POINTER];
  if (writes)
    return -UNW_EINVAL;
  if (offset_bytes < CF_STACK_COPY_BYTES && offset_bytes + sizeof *value <= current->copied_bytes)
    memcpy(value, current->stack_copy + offset_bytes, sizeof *value);
  else if (find_mapping(address))
    memcpy(value, as_pointer(address), sizeof *value);
  else
    return -UNW_EINVAL;
  return 0;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int writes,
                         void *context) {
  (void)space, (void)context;
  if (writes || number < 0 || number >= CF_REGISTER_COUNT)
    return -UNW_EBADREG;
  *value = current->registers[number];
  return 0;
}

static int no_dynamic_code(unw_addr_space_t space, unw_word_t *address, void *context) {
  (void)space, (void)context;
  *address = 0;
  return -UNW_ENOINFO;
}

/* Naming dlopen would make the linker warn of every static program. */
static __typeof__(dlopen) *find_dlopen(void) { return FIND(RTLD_DEFAULT, dlopen); }

static bool load_unwinder(void) {
  __typeof__(dlopen) *open_library = find_dlopen();
  void *library = open_library ? open_library(CF_UNWIND_LIBRARY, RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!library)
    return false;
  unwinder.init_remote = FIND(library, unw_init_remote);
  unwinder.step = FIND(library, unw_step);
  unwinder.get_reg = FIND(library, unw_get_reg);
  /* The library finds unwind tables as it does for a live stack; the rest comes from the copy. */
  unw_accessors_t accessors =
      *FIND(library, unw_get_accessors)(*FIND(library, unw_local_addr_space));
  accessors.access_mem = read_memory;
  accessors.access_reg = read_register;
  accessors.get_dyn_info_list_addr = no_dynamic_code;
  unwinder.space = FIND(library, unw_create_addr_space)(&accessors, 0);
  /* The stacks share most of their frames. */
  return unwinder.space &&
         FIND(library, unw_set_caching_policy)(unwinder.space, UNW_CACHE_PER_THREAD) == 0;
}

static bool start(stack_cursor *cursor) {
  return unwinder.init_remote(cursor, unwinder.space, NULL) == 0;
}

/* The caller's return address, or 0 at the end of the stack or of its copy. */
static uint64_t step(stack_cursor *cursor) {
  unw_word_t address = 0;
  if (unwinder.step(cursor) <= 0 || unwinder.get_reg(cursor, UNW_REG_IP, &address) != 0)
    return 0;
  return address;
}

#else /* The same three steps, along the chain of frame records. */

typedef uint64_t stack_cursor; /* the address of the next record */

static bool load_unwinder(void) { return true; }

static bool start(stack_cursor *cursor) {
  *cursor = current->registers[CF_FRAME_POINTER];
  return true;
}

static uint64_t step(stack_cursor *cursor) {
  struct {
    uint64_t next, return_address;
  } record;
  uint64_t offset_bytes = *cursor - current->registers[CF_STACK_POINTER];
  if (offset_bytes >= CF_STACK_COPY_BYTES || offset_bytes + sizeof record > current->copied_bytes)
    return 0;
  memcpy(&record, current->stack_copy + offset_bytes, sizeof record);
  *cursor = record.next > *cursor ? record.next : 0;
  return cf_without_signature(record.return_address);
}

#endif

/* The loader has no name for the program, and /proc/self/exe is the loader's own file where that
 * was run to start it. A library's name may be relative to a directory that the host has left. */
static bool find_mapped_path(uint64_t address, char *path) {
  FILE *maps = fopen("/proc/self/maps", "r");
  bool is_found = false;
  for (char line[CF_PATH_BYTES]; maps && !is_found && fgets(line, sizeof line, maps);) {
    char *rest = NULL;
    const char *file = strchr(line, '/');
    is_found =
        file && strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16);
    if (is_found)
      memcpy(path, file, strcspn(file, "\n"));
  }
  if (maps)
    fclose(maps);
  return is_found;
}

static uint32_t number_module(struct cf_unwound *unwound, const struct mapping *mapping) {
  const struct dl_phdr_info *loaded = &mapping->module;
  static const void *headers[CF_MAX_MODULES];
  for (uint32_t i = 0; i < unwound->module_count; i++)
    if (headers[i] == loaded->dlpi_phdr)
      return i;
  if (unwound->module_count == CF_MAX_MODULES)
    return CF_NONE;
  headers[unwound->module_count] = loaded->dlpi_phdr;
  struct cf_unwound_module *module = &unwound->modules[unwound->module_count];
  if (!find_mapped_path(mapping->start, module->path))
    strncpy(module->path, loaded->dlpi_name, sizeof module->path - 1);
  for (int i = 0; i < loaded->dlpi_phnum; i++)
    if (loaded->dlpi_phdr[i].p_type == PT_NOTE)
      cf_read_build_id(as_pointer(loaded->dlpi_addr + loaded->dlpi_phdr[i].p_vaddr),
                       loaded->dlpi_phdr[i].p_memsz, &module->header);
  return unwound->module_count++;
}

static bool skip_runtime_frames(stack_cursor *cursor) {
  for (int i = 0; i < MAX_RUNTIME_FRAMES; i++)
    if (step(cursor) == current->thunk)
      return true;
  return false;
}

static void unwind_current(struct cf_unwound *unwound, struct cf_unwound_stack *stack) {
  stack_cursor cursor;
  if (!find_mapping((uintptr_t)current->tables) || current->tables->hash != current->tables_hash ||
      !start(&cursor) || !skip_runtime_frames(&cursor))
    return;
  while (stack->header.frame_count < CF_MAX_FRAMES) {
    uint64_t call = step(&cursor) - 1;
    const struct mapping *mapping = find_mapping(call);
    uint32_t module = mapping ? number_module(unwound, mapping) : CF_NONE;
    if (module == CF_NONE)
      return;
    stack->frames[stack->header.frame_count++] =
        (struct cf_stack_frame){.offset_bytes = call - mapping->module.dlpi_addr, .module = module};
  }
}

static void unwind_all(const void *input, void *result) {
  const struct cf_snapshot *const *snapshots = input;
  struct cf_unwound *unwound = result;
  if (!load_unwinder())
    return;
  for (uint32_t i = 0; i < CF_SNAPSHOT_COUNT; i++) {
    current = snapshots[i];
    if (current)
      unwind_current(unwound, &unwound->stacks[i]);
  }
}

struct cf_unwound *cf_unwind(struct cf_arena *arena, const struct cf_snapshot *const *snapshots) {
  return cf_run_isolated(arena, unwind_all, (const void *)snapshots, sizeof(struct cf_unwound),
                         TIMEOUT_MS);
}
