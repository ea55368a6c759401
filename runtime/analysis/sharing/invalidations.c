#include "analysis/sharing/invalidations.h"

#include "support/numbers.h"

/* One rate is negligible beside another that is this many times higher. */
#define NEGLIGIBLE 8.0F
/* A line that a thread must fetch anyway costs it little more for its other bytes, so it has to use
 * those this many times more often. */
#define INNOCENT_PER_NEEDED 4.0F
/* Per tick. */
#define MIN_CURSOR_RATE 0.01F

/* More cells than this from one thread on one line are a buffer, not fields. */
enum { MAX_CELLS_PER_PARTY = 64 };

/* What one thread does to the line. */
struct use {
  const struct cf_cell *cells;
  uint32_t count;
  float rate, writes;
};

/* Two threads on the line, seen from the one that loses it. */
struct encounter {
  const struct use *writer, *victim;
  double misses_per_rates; /* times a written rate and a victim's rate gives misses */
  enum cf_overlap overlap;
  cf_clash_handler *handle;
  void *context;
};

static bool cells_overlap(const struct cf_cell *one, const struct cf_cell *other) {
  return one->address - other->address < other->size_bytes ||
         other->address - one->address < one->size_bytes;
}

/* What a thread does to the bytes of another's cell. */
static struct use use_of(const struct use *use, const struct cf_cell *cell) {
  struct use part = {0};
  for (uint32_t i = 0; i < use->count; i++) {
    if (cells_overlap(&use->cells[i], cell)) {
      part.rate += cf_cell_rate(&use->cells[i]);
      part.writes += use->cells[i].writes;
    }
  }
  return part;
}

/* How often the cell's own bytes have to pass between its thread and the other. */
static float needed_rate(const struct cf_cell *cell, const struct use *other) {
  struct use rival = use_of(other, cell);
  float rate = cf_cell_rate(cell);
  return CF_MIN(rate, CF_MIN(cell->writes, rival.rate) + CF_MIN(rate, rival.writes));
}

/* A count that its thread alone keeps up, such as a ring's head, whoever else reads it. */
static bool is_cursor(const struct cf_cell *cell, const struct use *other) {
  return cell->slices >= CF_SLICES_OF_CERTAINTY &&
         CF_MIN(cell->reads, cell->writes) >= MIN_CURSOR_RATE && use_of(other, cell).writes == 0;
}

/* Whether the thread keeps a cursor of its own on a line where no bytes have two writers. */
static bool keeps_cursor(const struct use *use, const struct use *other) {
  bool has_cursor = false;
  for (uint32_t i = 0; i < use->count; i++) {
    if (use->cells[i].writes > 0 && use_of(other, &use->cells[i]).writes > 0)
      return false;
    has_cursor |= is_cursor(&use->cells[i], other);
  }
  return has_cursor;
}

static void report(const struct encounter *encounter, const struct cf_cell *written,
                   const struct cf_cell *victim, bool is_needed) {
  double misses = encounter->misses_per_rates * written->writes * cf_cell_rate(victim);
  encounter->handle(encounter->context,
                    &(struct cf_clash){written, victim, misses, is_needed, encounter->overlap});
}

static void judge_encounter(const struct encounter *encounter) {
  const struct use *writer = encounter->writer;
  const struct use *victim = encounter->victim;
  float needed[MAX_CELLS_PER_PARTY] = {0};
  float all_needed = 0;
  float all_innocent = 0;
  for (uint32_t i = 0; i < victim->count; i++) {
    needed[i] = needed_rate(&victim->cells[i], writer);
    all_needed += needed[i];
    if (needed[i] * NEGLIGIBLE <= cf_cell_rate(&victim->cells[i]))
      all_innocent += cf_cell_rate(&victim->cells[i]);
  }
  bool is_mostly_innocent = all_innocent >= INNOCENT_PER_NEEDED * all_needed;
  bool victim_keeps_cursor = keeps_cursor(victim, writer);

  for (const struct cf_cell *written = writer->cells; written < writer->cells + writer->count;
       written++) {
    bool is_ring = victim_keeps_cursor && is_cursor(written, victim);
    for (uint32_t i = 0; written->writes > 0 && i < victim->count; i++) {
      const struct cf_cell *cell = &victim->cells[i];
      if (cells_overlap(written, cell)) {
        if (!is_ring)
          report(encounter, written, cell, true);
        continue;
      }
      bool is_innocent = is_mostly_innocent &&
                         needed[i] * NEGLIGIBLE <= CF_MIN(cf_cell_rate(cell), written->writes) &&
                         CF_MIN(cell->slices, written->slices) >= CF_SLICES_OF_HABIT;
      if (is_innocent || (is_ring && is_cursor(cell, writer)))
        report(encounter, written, cell, false);
    }
  }
}

void cf_judge_line(const struct cf_round *round, const struct cf_cell *cells, uint32_t cell_count,
                   cf_clash_handler *handle, void *context) {
  struct use uses[CF_MAX_THREADS_PER_ROUND] = {0};
  for (const struct cf_cell *cell = cells; cell < cells + cell_count; cell++) {
    struct use *use = &uses[cell->party];
    use->cells = use->cells ? use->cells : cell;
    use->count += use->count < MAX_CELLS_PER_PARTY;
    use->rate += cf_cell_rate(cell);
    use->writes += cell->writes;
  }
  for (uint32_t victim = 0; victim < round->party_count; victim++) {
    if (!uses[victim].count)
      continue;
    const struct cf_burst_chunk *burst = &round->parties[victim]->header;
    enum cf_overlap overlaps[CF_MAX_THREADS_PER_ROUND] = {CF_OVERLAP_NONE};
    double others_writes = 0;
    for (uint32_t writer = 0; writer < round->party_count; writer++) {
      if (writer != victim && uses[writer].writes > 0)
        overlaps[writer] = cf_overlap_of(burst, &round->parties[writer]->header);
      others_writes += overlaps[writer] ? uses[writer].writes : 0;
    }
    /* An access misses if another's write came after the thread's own last access. With accesses
     * in random order, that is the writes' share of the two rates together. */
    double misses_per_rates = (double)burst->represented_work / (uses[victim].rate + others_writes);
    for (uint32_t writer = 0; writer < round->party_count; writer++)
      if (overlaps[writer])
        judge_encounter(&(struct encounter){&uses[writer], &uses[victim], misses_per_rates,
                                            overlaps[writer], handle, context});
  }
}
