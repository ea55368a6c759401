/* The file behind the store. No descriptor stays open, since hosts close and reuse them. Instead
 * the file is mapped with a sparse tail that is far longer than most runs need, so it keeps growing
 * after a chroot or a change of user. Calls need the lock, and explain failure in errno. */
#ifndef CF_COLLECT_STORE_PROFILE_FILE_H
#define CF_COLLECT_STORE_PROFILE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Part of the file, mapped. No page of it may be touched before cf_profile_file_commit. */
struct cf_window {
  char *start;
  size_t size_bytes;
};

/* Creates the file that the options name, and maps it. Its first page is committed and starts
 * with the given bytes. Warns and returns false if it cannot. */
bool cf_profile_file_create(bool is_forked_child, const void *first_bytes, size_t size_bytes,
                            struct cf_window *window);

/* Maps at least `least_bytes` from a page border on, where nothing is stored yet. */
bool cf_profile_file_extend(uint64_t offset_bytes, size_t least_bytes, struct cf_window *window);

/* Gets disk blocks for whole pages of a window, so that storing to them raises no SIGBUS. */
bool cf_profile_file_commit(char *pages, size_t size_bytes);

/* The bytes stay in the file, but count as the host's memory only once they are used again. */
void cf_profile_file_evict(char *bytes, size_t size_bytes);

/* From now on, windows are no longer than they need to be. */
void cf_profile_file_map_sparingly(void);

/* Cuts off the sparse tail. Later windows are mapped sparingly. */
void cf_profile_file_trim(uint64_t size_bytes);

const char *cf_profile_file_path(void);

#endif
