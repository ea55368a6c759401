/* Sums up a burst as cells: the bytes that its thread kept coming back to. What a thread touches
 * once and leaves, such as an object that it hands over, makes no cell. */
#ifndef CF_ANALYSIS_SHARING_HOT_RANGES_H
#define CF_ANALYSIS_SHARING_HOT_RANGES_H

#include "analysis/trace/objects.h"

/* A burst is cut into 64 slices, and a cell is judged by how many of them touch it. */
enum cf_steadiness {
  CF_SLICES_TO_KEEP = 3,
  CF_SLICES_OF_HABIT = 4, /* may still be chance, unless it recurs in another round */
  CF_SLICES_OF_CERTAINTY = 24,
  CF_SLICES_OF_WHOLE_BURST = 56,
};

/* Some bytes within one line. */
struct cf_cell {
  uint64_t address;
  struct cf_object object; /* its struct is CF_NONE where none is known */
  float reads, writes;     /* per tick */
  uint32_t site;           /* one that writes, if any does */
  uint16_t size_bytes;
  uint8_t slices;
  uint8_t party; /* the burst's place in its round */
};

struct cf_cells {
  struct cf_cell *cells;
  uint32_t count;
};

struct cf_cell_maker;

struct cf_cell_maker *cf_cell_maker_new(struct cf_arena *arena, const struct cf_profile *profile,
                                        uint32_t line_bytes);

/* The flags that a thread waits on without the kernel's help, as addresses or 0. */
struct cf_flags {
  uint64_t spun_on;
  uint64_t token; /* it sets this one and at once waits on it, so it passes a turn to another */
};

/* Appends the burst's cells. */
struct cf_flags cf_make_cells(struct cf_cell_maker *maker, const struct cf_burst *burst,
                              uint8_t party, struct cf_arena *arena, struct cf_cells *cells);

static inline float cf_cell_rate(const struct cf_cell *cell) { return cell->reads + cell->writes; }

#endif
