/* What the process has mapped, and where. */
#ifndef CF_COLLECT_SYSTEM_MAPPINGS_H
#define CF_COLLECT_SYSTEM_MAPPINGS_H

#include <stdint.h>

/* The kernel keeps even anonymous shared memory in a file. */
struct cf_mapping {
  uint64_t start, end;
  uint64_t device, inode, offset_bytes;
};

/* The addresses of the main program's writable globals; they have no file. */
struct cf_mapping cf_static_data(void);

typedef void cf_mapping_handler(void *context, const struct cf_mapping *mapping);

/* Those that other processes may share; none where /proc cannot be read. Needs the lock. */
void cf_list_shared_mappings(cf_mapping_handler *handle, void *context);

#endif
