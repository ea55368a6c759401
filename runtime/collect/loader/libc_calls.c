/* dlsym would find the library's own functions, but only with a handle, which takes memory from the
 * host's heap. So this reads the library's table of symbols. */
#include "collect/loader/libc_calls.h"

#include "collect/loader/loader.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { OLD_VERSION_FLAG = 0x8000, GNU_HASH_SEED = 5381, GNU_HASH_FACTOR = 33 };

/* A DT_GNU_HASH table. The filter is followed by the buckets, and then by a hash for each symbol.
 */
struct hash_table {
  uint32_t bucket_count, first_symbol, filter_word_count, filter_shift;
  uint64_t filter[];
};

struct library {
  uintptr_t base;
  const struct hash_table *table;
  const Elf64_Sym *symbols;
  const Elf64_Versym *versions;
  const char *names;
};

/* Not strcmp, which may still be the host's. */
static bool are_equal(const char *one, const char *other) {
  for (; *one == *other; one++, other++)
    if (*one == '\0')
      return true;
  return false;
}

/* It is the module whose code, which lies before its dynamic section, finds errno. Those up to it
 * in the loader's list were there from the start, so the walk needs no lock. */
static struct library find_library(void) {
  uintptr_t code = (uintptr_t)__errno_location;
  for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
    uintptr_t base = module->l_addr;
    if (base != 0 && base < code && code < (uintptr_t)module->l_ld && module != _r_debug.r_map)
      return (struct library){base, cf_dynamic_table(module->l_ld, DT_GNU_HASH, base),
                              cf_dynamic_table(module->l_ld, DT_SYMTAB, base),
                              cf_dynamic_table(module->l_ld, DT_VERSYM, base),
                              cf_dynamic_table(module->l_ld, DT_STRTAB, base)};
  }
  return (struct library){0};
}

/* The current version of the symbol, or else an old one, or null. */
static const Elf64_Sym *find_symbol(const struct library *library, const char *name) {
  uint32_t hash = GNU_HASH_SEED;
  for (const char *letter = name; *letter; letter++)
    hash = hash * GNU_HASH_FACTOR + (unsigned char)*letter;
  const struct hash_table *table = library->table;
  const uint32_t *buckets = (const uint32_t *)&table->filter[table->filter_word_count];
  const uint32_t *hashes = buckets + table->bucket_count;
  const Elf64_Sym *found = NULL;
  for (uint32_t index = buckets[hash % table->bucket_count]; index != 0; index++) {
    const Elf64_Sym *symbol = &library->symbols[index];
    if (are_equal(library->names + symbol->st_name, name) &&
        (!found || !(library->versions[index] & OLD_VERSION_FLAG)))
      found = symbol;
    if (hashes[index - table->first_symbol] & 1)
      break; /* the last of its bucket */
  }
  return found;
}

static uintptr_t address_of(const struct library *library, const Elf64_Sym *symbol) {
  uintptr_t address = library->base + symbol->st_value;
  if (ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC)
    return address;
  const Elf64_Sym *read_auxiliary = find_symbol(library, "getauxval");
  unsigned long features =
      ((__typeof__(&getauxval))(library->base + read_auxiliary->st_value))(AT_HWCAP);
  return ((uintptr_t (*)(unsigned long, const void *))address)(features, NULL);
}

static int ask_kernel_for_time(clockid_t clock, struct timespec *time) {
  return (int)syscall(SYS_clock_gettime, clock, time);
}

void cf_bind_libc_calls(void) {
  struct library library = find_library();
  for (struct cf_libc_call *call = cf_libc_calls; call->name; call++) {
    const Elf64_Sym *symbol = library.table && library.symbols && library.versions
                                  ? find_symbol(&library, call->name)
                                  : NULL;
    if (symbol)
      call->target = address_of(&library, symbol);
    else if (are_equal(call->name, "clock_gettime"))
      call->target = (uintptr_t)ask_kernel_for_time;
  }
}
