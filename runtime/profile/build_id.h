/* The linker's fingerprint of a module, by which a profile's stacks are matched to their files. */
#ifndef CF_PROFILE_BUILD_ID_H
#define CF_PROFILE_BUILD_ID_H

#include "profile/format.h"

#include <stddef.h>

/* Sets the module's build id if this PT_NOTE segment holds one. Any bytes are safe to give it. */
void cf_read_build_id(const void *notes, size_t size_bytes, struct cf_module_chunk *module);

#endif
