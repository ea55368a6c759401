/* Profiles in the saved format, made without a compiler, for the reader's tests and its fuzzer. */
#ifndef CF_TEST_SAVED_PROFILE_H
#define CF_TEST_SAVED_PROFILE_H

#include "profile/profile.h"
#include "support/text.h"

enum { SAVED_STRUCT_ID = 77, SAVED_STRUCT_BYTES = 136, SAVED_SITES = 4 };

/* The tables of a unit with `struct order { long price; char note[120]; long quantity; }`.
 * Run 0 runs counter 0 times: it loads `price` twice on line 10 and stores the whole on line 11.
 * Run 1 runs counter 0 - counter 1 times: it stores `quantity` on line 11.
 * The sites load `price`, store `quantity`, reveal an object, and copy any size. */
struct saved_unit {
  struct cf_abi_tables header;
  char strings[64];
  cf_abi_string arguments[2];
  struct cf_abi_source sources[1];
  struct cf_abi_place places[4];
  struct cf_abi_struct structs[1];
  struct cf_abi_member members[3];
  struct cf_abi_field fields[3];
  struct cf_abi_pin pins[1];
  struct cf_abi_run runs[2];
  struct cf_abi_term terms[3];
  struct cf_abi_use uses[4];
  struct cf_abi_site sites[SAVED_SITES];
};

struct saved_unit saved_unit_example(void);

/* Starts a file with one process. */
struct cf_text saved_profile(struct cf_arena *arena);

void save_any_chunk(struct cf_text *file, uint16_t kind, uint16_t head_bytes, const void *payload,
                    size_t size_bytes);
void save_chunk(struct cf_text *file, enum cf_chunk_kind kind, const void *payload,
                size_t size_bytes);
void save_process(struct cf_text *file);
void save_unit(struct cf_text *file, struct saved_unit unit, uint32_t first_counter,
               uint32_t first_site);
void save_counters(struct cf_text *file, uint64_t first, uint64_t second);
void save_burst(struct cf_text *file, uint32_t thread, uint32_t round,
                const struct cf_event *events, uint32_t event_count);

/* The example unit as a later version might write it: with longer rows, and one more table. */
#define SAVED_NEW_TABLE "the bytes of a new table"
void save_newer_unit(struct cf_text *file, uint32_t new_table_flags);

/* A file with every kind of chunk: a walk over many orders, then two threads that share one. */
struct cf_text saved_profile_example(struct cf_arena *arena);

/* Recomputes the checksums of a file that was altered, as far as its chunks can be followed. */
void repair_checksums(char *file, size_t size_bytes);

/* Writes to a file in memory, and returns a path that holds until `descriptor` is closed. */
const char *saved_path(struct cf_arena *arena, const char *bytes, size_t size_bytes,
                       int *descriptor);

#endif
