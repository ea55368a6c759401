/* What instrumented code and the runtime agree on: the calls, the thread's state, and the constant
 * tables that describe one translation unit. Programs and profiles hold those tables packed.
 *
 * `p->x++` is two uses of a field, a load and a store. They belong to a run of straight code, whose
 * terms say which counters give its count. Its compiled load and store are also two sites, and each
 * time that one is traced it makes an event. docs/internals/glossary.md defines the terms. */
#ifndef CACHEFRAG_ABI_H
#define CACHEFRAG_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The runtime also serves version 1, whose units do not pack their tables, time loads or report
 * allocations. Units of any other version get a warning, and are not counted. */
#define CF_ABI_VERSION 3U

/* An index that points at nothing. */
#define CF_NONE UINT32_MAX

/* ---- The unit's tables ----
 * They hold no pointers, so they need no relocation. A `cf_abi_string` is a byte offset into the
 * string table, where 0 is the empty string; other references are indices into the unit's tables.
 *
 * They can grow without a new version. Add a table at the end of cf_abi_table_kind, and a member at
 * the end of its row. A reader skips what it does not know, takes a missing table as empty and a
 * missing member as 0; so 0 must mean what older units meant. It also skips uses and sites of
 * unknown kinds, and takes a pin of an unknown kind to hold its whole struct. */

typedef uint32_t cf_abi_string;

enum cf_abi_table_kind {
  CF_TABLE_STRINGS,          /* char, NUL-terminated runs */
  CF_TABLE_ARGUMENTS,        /* cf_abi_string: the `clang -cc1` arguments that parse the unit */
  CF_TABLE_SOURCES,          /* cf_abi_source */
  CF_TABLE_PLACES,           /* cf_abi_place */
  CF_TABLE_STRUCTS,          /* cf_abi_struct */
  CF_TABLE_MEMBERS,          /* cf_abi_member */
  CF_TABLE_FIELDS,           /* cf_abi_field */
  CF_TABLE_PINS,             /* cf_abi_pin: empty since version 2, which has facts instead */
  CF_TABLE_RUNS,             /* cf_abi_run */
  CF_TABLE_TERMS,            /* cf_abi_term */
  CF_TABLE_USES,             /* cf_abi_use */
  CF_TABLE_SITES,            /* cf_abi_site */
  CF_TABLE_TRACED_FUNCTIONS, /* uint64_t: the hash of each one's global symbol */
  CF_TABLE_FACTS,            /* uint8_t: the rows of cachefrag_facts.h */
  CF_TABLE_EDIT_LIMITS,      /* cf_abi_pin: the orders that `cachefrag apply` can write */
  CF_TABLE_EXPORTS,          /* cf_abi_export */
  CF_TABLE_COUNT
};

/* A symbol is hashed by cf_hash_text_prefix, up to this length. */
#define CF_HASHED_SYMBOL_BYTES 4096

enum cf_table_flag {
  CF_TABLE_REQUIRED = 1 << 0, /* a reader that does not know this table must refuse the unit */
};

struct cf_abi_table {
  uint32_t offset_bytes; /* from the start of cf_abi_tables; a multiple of 8 */
  uint32_t count;
  uint32_t row_bytes;
  uint32_t flags; /* cf_table_flag */
};

/* The tables unpacked: this header, and then their rows. */
struct cf_abi_tables {
  uint64_t hash;       /* of all that follows; equal hashes mean the same unit */
  uint32_t size_bytes; /* this header and every table; a multiple of 8 */
  uint32_t counter_count;
  cf_abi_string directory; /* the compiler's working directory */
  cf_abi_string main_file;
  uint32_t table_count; /* the writer's CF_TABLE_COUNT, and so the true length of `tables` */
  uint32_t reserved;
  struct cf_abi_table tables[CF_TABLE_COUNT];
};

/* The tables packed into parts, as cachefrag_packing.h describes. In a program, an int32_t for each
 * part follows: its distance from this header. A unit that has sites goes on with its packed steps
 * (cachefrag_timing.h). In a profile, the parts themselves follow. */
struct cf_packed_tables {
  /* The first three members keep their place in every version. */
  uint64_t hash;       /* of all that follows in a profile; equal hashes mean the same unit */
  uint32_t size_bytes; /* in a profile, with this header */
  uint32_t counter_count;
  uint32_t site_count;
  uint32_t part_count;
  uint32_t inflated_bytes; /* of all parts */
  uint32_t reserved;
};

/* A file that the unit read, other than a system header. */
struct cf_abi_source {
  uint64_t content_hash;
  cf_abi_string path; /* as opened: absolute, or relative to the unit's directory */
  uint32_t size_bytes;
};

struct cf_abi_place {
  cf_abi_string file; /* after -ffile-prefix-map */
  cf_abi_string function;
  uint32_t line; /* 0 when unknown */
};

enum cf_struct_flag {
  CF_STRUCT_UNION = 1 << 0,
  CF_STRUCT_CLASS = 1 << 1,  /* declared with the `class` keyword */
  CF_STRUCT_SYSTEM = 1 << 2, /* defined in a system header */
  CF_STRUCT_CXX = 1 << 3,    /* parsed as C++; not part of the id */
  /* Laid out by rules that the members' sizes and alignments do not express (virtual bases,
   * ms_struct, overlapping members), so no other order can be predicted. */
  CF_STRUCT_IRREGULAR = 1 << 4,
};

struct cf_abi_struct {
  uint64_t id; /* hashes the name and the layout */
  uint64_t size_bytes;
  uint32_t align_bytes;
  uint32_t flags; /* cf_struct_flag */
  cf_abi_string name;
  uint32_t place;
  uint32_t first_member, member_count;
  uint32_t first_field, field_count;
};

enum cf_member_flag {
  CF_MEMBER_BIT_FIELD = 1 << 0,
  CF_MEMBER_PACKED = 1 << 1,    /* as a bit-field, it may straddle its type's storage units */
  CF_MEMBER_UNNAMED = 1 << 2,   /* an unnamed bit-field */
  CF_MEMBER_ANONYMOUS = 1 << 3, /* an anonymous struct or union; its fields move as one */
  CF_MEMBER_BASE = 1 << 4,      /* a base class or vtable pointer: comes first and never moves */
  CF_MEMBER_EMPTY = 1 << 5,     /* an empty [[no_unique_address]] member: takes no room */
  CF_MEMBER_FLEXIBLE = 1 << 6,  /* a trailing array that may run past the struct's end */
  CF_MEMBER_ARRAY = 1 << 7,
  CF_MEMBER_UNION = 1 << 8,       /* with CF_MEMBER_ANONYMOUS: its fields overlap */
  CF_MEMBER_OVERALIGNED = 1 << 9, /* alignas or the aligned attribute is written on it */
  CF_MEMBER_PROTECTED = 1 << 10,
  CF_MEMBER_PRIVATE = 1 << 11,
};

/* What a reorder moves: one declarator directly in the struct, in declaration order. */
struct cf_abi_member {
  uint64_t offset_bits;
  uint64_t size_bits;       /* a bit-field's width */
  uint64_t type_id;         /* the struct that it is, or is an array of; else 0 */
  uint32_t align_bytes;     /* as placed here, after packing and attributes */
  uint32_t unit_size_bytes; /* a bit-field's declared type; else 0 */
  uint32_t flags;           /* cf_member_flag */
  cf_abi_string name;       /* for an anonymous member, its first field's */
};

/* What is counted: a named field, perhaps inside an anonymous member. */
struct cf_abi_field {
  uint64_t offset_bits;
  uint64_t size_bytes; /* a bit-field's: the bytes that it overlaps */
  uint32_t bit_width;  /* 0 unless it is a bit-field */
  uint32_t member;     /* counted from the struct's first */
  /* Adjacent fields with one group number are alternatives in a union, and score as one. */
  uint32_t score_group;
  uint32_t line; /* of its declaration */
  cf_abi_string name;
  cf_abi_string type;
};

enum cf_pin_kind {
  CF_PIN_PREFIX,  /* members 0..last keep their offsets; if that is all, the size stays too */
  CF_PIN_BLOCK,   /* members first..last stay adjacent, in order and equally far apart */
  CF_PIN_ORDER,   /* member `first` stays somewhere before member `last` */
  CF_PIN_LAST,    /* member `last` stays the last, at its offset */
  CF_PIN_BARRIER, /* member `first` keeps fields apart: it keeps its offset, and none crosses it */
  CF_PIN_SIZE,    /* all members may move, but the struct keeps its size and gains no padding */
  CF_PIN_KIND_COUNT
};

/* An edit limit, or a pin of ABI version 1; later pins are worked out from CF_TABLE_FACTS. It names
 * its struct by id, since a unit may pin a struct that it never touches. */
struct cf_abi_pin {
  uint64_t struct_id;
  uint32_t kind;        /* cf_pin_kind */
  uint32_t first, last; /* members, counted from the struct's first */
  cf_abi_string reason;
  uint32_t place;
  uint32_t reserved;
};

/* A function or variable of default visibility that reaches a struct which a header defines. */
struct cf_abi_export {
  uint64_t struct_id;
  cf_abi_string name;
  uint32_t place;
};

/* A straight run of code. It ran sum(weight * counter) times over its terms, with the counters of
 * all threads added up. A process stopped in mid-run may make that negative, which means 0. */
struct cf_abi_run {
  uint32_t first_term, term_count;
  uint32_t first_use, use_count;
};

struct cf_abi_term {
  uint32_t counter;
  int32_t weight;
};

/* A field escapes where its address is handed on, as in `f(&p->x)`. */
enum cf_use_kind { CF_USE_LOAD, CF_USE_STORE, CF_USE_ESCAPE, CF_USE_KIND_COUNT };

/* What one pass through a run does to one field. */
struct cf_abi_use {
  uint32_t struct_index;
  uint32_t field; /* counted from the struct's first; CF_NONE for the whole object */
  uint32_t place;
  uint32_t times;
  uint32_t kind; /* cf_use_kind */
};

enum cf_site_kind {
  CF_SITE_LOAD,
  CF_SITE_STORE,
  CF_SITE_UPDATE, /* an atomic read-modify-write */
  CF_SITE_OBJECT, /* no access: the address lies in an object of the site's struct */
  CF_SITE_FREE,   /* no access: the allocation that starts at the address is given back */
  /* The address is passed to a call that may leave the traced code. The sites of one call have
   * consecutive numbers. */
  CF_SITE_ARGUMENT,
  CF_SITE_RETURN, /* no address: a call with CF_SITE_INDIRECT arguments has returned */
  CF_SITE_KIND_COUNT
};

enum cf_site_flag {
  CF_SITE_ATOMIC = 1 << 0,
  CF_SITE_STACK = 1 << 1,         /* known to lie in the function's own frame */
  CF_SITE_INDIRECT = 1 << 2,      /* an argument of a call through a pointer; a return follows */
  CF_SITE_TRACED_CALLEE = 1 << 3, /* set by the reader: some unit traces the function called */
};

/* One traced instruction of the optimised program. Where struct_index is set, an object of that
 * struct starts at (address - offset_bytes); for `a->b.c` that is `a`'s struct. */
struct cf_abi_site {
  uint32_t struct_index;
  uint32_t offset_bytes;
  uint32_t size_bytes; /* 0 where the event carries the size */
  uint32_t place;
  uint32_t function_site; /* the first site of the compiled function that holds this one */
  cf_abi_string variable; /* the global that it is known to touch, or an argument's callee */
  uint16_t kind;          /* cf_site_kind */
  uint16_t flags;         /* cf_site_flag */
};

/* ---- The running program ---- */

/* Both halves of a counter's address start as this, so one sign test finds either one missing. */
#define CF_UNATTACHED (-(INT64_C(1) << 62))

/* During a burst, a unit that has its steps may skip __cachefrag_sample until the countdown is this
 * far below zero. */
#define CF_MAX_UNREPORTED_WORK 256

/* One per unit, writable. The first two members keep their place in every ABI version. */
struct cf_unit_handle {
  uint32_t abi_version;
  /* The unit's own counter_count counters. Ifunc resolvers count here, since they run before
   * threads have storage, and so does code to which the runtime can give no block. */
  uint64_t *spare_counters;
  const struct cf_packed_tables *tables;
  int64_t counters_offset_bytes; /* within each thread's block; set by the runtime */
  uint32_t first_site;           /* the process-wide number of site 0; set by the runtime */
  /* Older handles end here, so the runtime uses the rest only in calls that they never make. */
  uint32_t counter_bits; /* enough for the index of any counter */
  const int16_t *steps;  /* one for each site; events are dropped while it is null */
};

struct cf_event {
  uint64_t address;
  uint32_t site;       /* process-wide */
  uint32_t size_bytes; /* only where the site's own size is 0 */
};

/* The initial-exec thread-local `__cachefrag_thread`.
 *
 * To count, code loads handle.counters_offset_bytes, then counters_base, and adds them. A negative
 * sum makes it call __cachefrag_attach. It does so again after each call that could switch threads.
 *
 * At function entries and loop headers, sampled code checks a countdown: it subtracts its work,
 * which is the number of accesses that it expects to make before the next check. Below zero it
 * calls __cachefrag_sample, and then runs its tracing body up to that check. That body appends an
 * event per access between trace_cursor and trace_limit, which is null outside a burst, and drops
 * those that do not fit. A signal handler can make interrupted code write back a stale countdown or
 * cursor, so a thread keeps one trace buffer for life. */
struct cf_thread_state {
  int64_t counters_base; /* starts as CF_UNATTACHED */
  int64_t countdown;
  struct cf_event *trace_cursor;
  struct cf_event *trace_limit;
};

/* NOLINTBEGIN(bugprone-reserved-identifier): they must not collide with the host's names. */

/* Called by the unit's constructor, which other code of the unit may precede. */
void __cachefrag_register(struct cf_unit_handle *unit);

/* Registers the unit and the thread as needed, and returns the unit's counters for this thread. */
uint64_t *__cachefrag_attach(struct cf_unit_handle *unit);

/* Starts, continues or ends a burst. The unit and the thread may both be new. `function_site` is
 * the caller's first site, counted within the unit; the caller is one thunk's frame up. */
void __cachefrag_sample(struct cf_unit_handle *unit, uint32_t function_site);

/* Called after a direct call of _Fork, clone or syscall, which skip the fork handlers. */
void __cachefrag_after_raw_fork(void);

/* Called with the result of a direct call of mlockall, and returns the one that the host gets. */
int __cachefrag_after_mlockall(int result, int flags);

/* Called before an ifunc resolver calls out of its unit, if the runtime is linked into its module.
 */
void __cachefrag_before_resolver_call(void);

/* NOLINTEND(bugprone-reserved-identifier) */

/* The annotations that <cachefrag/cachefrag.h> puts on a struct or a field. */
#define CF_ANNOTATION_PINNED "cachefrag.pinned"
#define CF_ANNOTATION_IGNORED "cachefrag.ignored"

#ifdef __cplusplus
}
#endif
#endif
