/* Where the way that programs are linked and loaded would put the runtime or its host at risk.
 *
 *   libc_calls  a host may define any function of the C library, and the runtime must not call that
 *   copies      a process may hold several copies of the runtime, and only one may run
 *   resolvers   a static program runs its ifunc resolvers before threads have storage
 *
 * This header has what they share: reading the modules that are loaded. */
#ifndef CF_COLLECT_LOADER_H
#define CF_COLLECT_LOADER_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

/* An entry of a module's dynamic section, or 0. */
static inline uint64_t cf_dynamic_value(const Elf64_Dyn *entry, int64_t tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag)
    entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The same for an address. The loader adds the module's base only if the section is writable. */
static inline const void *cf_dynamic_table(const Elf64_Dyn *entry, int64_t tag, uintptr_t base) {
  uint64_t address = cf_dynamic_value(entry, tag);
  return (const void *)(address != 0 && address < base ? base + address : address);
}

#endif
