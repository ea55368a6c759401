/* Which object an address belongs to, as far as the sampled accesses of one process show it. An
 * access to a named field shows an object of its struct, at the address less the field's offset.
 * An embedded object belongs to the outermost one that is known. It is overlaid if it lies where a
 * struct of any type may: in a union or in raw storage. Memory is bounded. */
#ifndef CF_ANALYSIS_TRACE_OBJECTS_H
#define CF_ANALYSIS_TRACE_OBJECTS_H

#include "profile/profile.h"

struct cf_object {
  uint64_t address;
  uint32_t size_bytes;
  uint32_t struct_index;
};

struct cf_objects;

/* Told just before an object is freed, or replaced by one of an unrelated struct. */
typedef void cf_object_ending(void *context, const struct cf_object *object);

/* `ending` may be null. */
struct cf_objects *cf_objects_new(struct cf_arena *arena, const struct cf_profile *profile,
                                  cf_object_ending *ending, void *context);

/* Call it before a burst's events. A new process starts with no objects. Objects from earlier
 * bursts are trusted only for structs whose memory is seldom reused. */
void cf_objects_begin_burst(struct cf_objects *objects, const struct cf_burst *burst);

/* Learns what one event shows, if anything: an object, or its end. Returns how many regions it
 * entered an object in, as a measure of its work. */
uint32_t cf_objects_note(struct cf_objects *objects, const struct cf_event *event);

/* The same for the later elements, where the event copies or sets an array. */
uint32_t cf_objects_note_elements(struct cf_objects *objects, const struct cf_event *event);

/* Finds the overlaid object that this burst last showed at a byte of `holder`. */
bool cf_objects_find_overlaid(const struct cf_objects *objects, const struct cf_object *holder,
                              uint64_t address, struct cf_object *found);

/* Finds the object that holds this byte. */
bool cf_objects_find(const struct cf_objects *objects, uint64_t address, struct cf_object *found);

/* The size of the aligned region of memory that cf_objects_near looks at. */
#define CF_OBJECT_REGION_BYTES 128
#define CF_MAX_OBJECTS_NEAR 32

/* Lists the objects that overlap a range within one region, and returns how many there are. */
uint32_t cf_objects_near(const struct cf_objects *objects, uint64_t address, uint32_t size_bytes,
                         struct cf_object found[CF_MAX_OBJECTS_NEAR]);

#endif
