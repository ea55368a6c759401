/* One or more profiles, summed: the model that every analysis and report reads. It holds the
 * structs with their exact counts and pins, and the sampled bursts of accesses with the sites that
 * made them. format.h defines the saved bytes, and read/ turns those into this. Bursts stay encoded
 * (burst_codec.h) until cf_burst_events is asked for their events.
 *
 * All of it lives in the arena that loaded it, and no string is null. */
#ifndef CF_PROFILE_PROFILE_H
#define CF_PROFILE_PROFILE_H

#include "cachefrag_abi.h"
#include "pins/program/facts.h"
#include "profile/format.h"
#include "support/arena.h"
#include "support/map.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cf_place {
  const char *file;
  const char *function;
  uint32_t line;
};

/* See cf_abi_member. */
struct cf_member {
  const char *name;
  uint64_t offset_bits, size_bits;
  uint64_t type_id;
  uint32_t align_bytes, unit_size_bytes;
  uint32_t flags;
};

/* See cf_abi_field. */
struct cf_field {
  const char *name;
  const char *type;
  uint64_t offset_bits, size_bytes;
  uint32_t bit_width, member, score_group, line;
  uint64_t counts[CF_USE_KIND_COUNT];
};

struct cf_pin {
  enum cf_pin_kind kind;
  uint32_t first, last; /* members */
  const char *reason;
  struct cf_place place;
  bool is_doubt; /* the program may depend on the layout, but that could not be shown */
};

/* A function or variable of a shared library, through which other code can reach a struct. */
struct cf_export {
  const char *name;
  struct cf_place place;
};

/* All that one source line did to one struct. */
struct cf_line_count {
  struct cf_place place;
  uint64_t count;
};

struct cf_struct {
  uint64_t id;
  const char *name;
  struct cf_place place;
  uint32_t unit; /* one that defines it; a relative place.file starts at that unit's directory */
  uint64_t size_bytes;
  uint32_t align_bytes;
  uint32_t flags; /* cf_struct_flag */
  uint64_t whole_loads, whole_stores;
  struct cf_member *members;
  struct cf_field *fields;
  struct cf_pin *pins;         /* from every unit, without repeats */
  struct cf_line_count *lines; /* busiest first; none with a count of 0 */
  uint32_t member_count, field_count, pin_count, line_count;
  uint32_t suppressed_pin_count; /* taken out of `pins` on the user's word */
  /* Orders that are safe, but that `cachefrag apply` cannot write. They bind no suggestion. */
  struct cf_pin *edit_limits;
  uint32_t edit_limit_count;
  const struct cf_export *exported_by;   /* or null */
  const struct cf_struct_census *census; /* or null; see census.h */
};

struct cf_source {
  const char *path;
  uint64_t content_hash;
  uint32_t size_bytes;
};

struct cf_unit {
  const char *directory;
  const char *main_file;
  const char **arguments;
  struct cf_source *sources;
  uint64_t *struct_ids; /* the structs that it describes */
  struct cf_facts facts;
  uint32_t argument_count, source_count, struct_count;
  bool is_in_shared_library;    /* in some process */
  uint64_t use_count;           /* how often its code used any field */
  uint64_t unsampled_use_count; /* of those, in processes that have no bursts */
};

/* See cf_abi_site. Its indices are into the profile's arrays. */
struct cf_site {
  uint32_t struct_index; /* or CF_NONE */
  uint32_t offset_bytes, size_bytes;
  uint32_t function_site;
  uint32_t unit; /* a relative place.file starts at its directory */
  uint16_t kind, flags;
  const char *variable;
  struct cf_place place;
};

/* One unit's sites: where they start in a process's own numbering, and among the profile's. */
struct cf_site_range {
  uint32_t first_own_site, first_site, count;
};

struct cf_process {
  struct cf_process_chunk header;
  uint32_t *units; /* indices of the profile's; none where a merge kept no sample of the process */
  uint32_t unit_count;
  struct cf_site_range *site_ranges; /* by first_own_site */
  uint32_t site_range_count;
  struct cf_region_chunk *regions;
  uint32_t region_count;
};

/* Addresses and thread numbers compare only within one process. */
struct cf_burst {
  struct cf_burst_chunk header;
  const uint8_t *encoded;
  uint32_t process;
};

struct cf_module {
  const char *path;
  struct cf_module_chunk header;
};

struct cf_stack {
  uint32_t process, thread;
  uint32_t function_site; /* an index of the profile's sites */
  uint32_t times_seen;
  struct cf_stack_frame *frames; /* their modules are indices of the profile's */
  uint32_t frame_count;
};

struct cf_profile {
  struct cf_struct *structs; /* every struct that a unit describes, touched or not */
  struct cf_unit *units;
  struct cf_site *sites; /* of the units of every process that has bursts */
  struct cf_process *processes;
  struct cf_burst *bursts; /* by process, then by start time */
  struct cf_module *modules;
  struct cf_stack *stacks;
  uint32_t struct_count, unit_count, site_count, process_count, burst_count;
  uint32_t module_count, stack_count;
  struct cf_map structs_by_id;
  const struct cf_census *census; /* or null; see census.h */
};

/* One line without a newline; it names the file where there is one. */
struct cf_error {
  const char *message;
};

/* Told how many of the files have been read. */
struct cf_reading_progress {
  void (*tell)(void *context, uint32_t done, uint32_t total);
  void *context;
};

/* Fills `events`, which has room for the burst's event_count, and returns how many it holds. Each
 * event's site is a valid index of the profile's sites, of a known kind, and its size is filled in.
 */
uint32_t cf_burst_events(const struct cf_profile *profile, const struct cf_burst *burst,
                         struct cf_event *events);

/* The same, and gives each event its timing (cachefrag_timing.h), or 0. `timings` may be null. */
uint32_t cf_burst_timed_events(const struct cf_profile *profile, const struct cf_burst *burst,
                               struct cf_event *events, uint32_t *timings);

/* The process's own site number as an index of the profile's sites, or CF_NONE. */
uint32_t cf_process_site(const struct cf_process *process, uint32_t own_site);

/* The option `precision` that the process ran with, from 1 to CF_MAX_PRECISION. */
uint32_t cf_process_precision(const struct cf_process *process);

/* How many of the processes could not save all of their profile. */
uint32_t cf_incomplete_process_count(const struct cf_profile *profile);

/* The index of the struct with this id, or CF_NONE. */
uint32_t cf_profile_find_struct(const struct cf_profile *profile, uint64_t id);

/* The first field of this member or of a later one, or field_count. */
uint32_t cf_first_field_of(const struct cf_struct *record, uint32_t member);

/* Loads, stores and escapes together. */
uint64_t cf_field_count(const struct cf_field *field);

/* Every field's count and the whole-object counts together; 0 for an untouched struct. */
uint64_t cf_struct_count(const struct cf_struct *record);

#endif
