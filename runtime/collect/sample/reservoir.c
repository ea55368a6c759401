#include "collect/sample/reservoir.h"

#include "collect/sample/schedule.h"
#include "collect/store/store.h"
#include "collect/system/settings.h"
#include "support/numbers.h"

#include <stdatomic.h>

/* How much heavier two bursts of one function may be than two of different ones, and still be
 * merged first. */
enum { SAME_FUNCTION_PREFERENCE = 4 };

struct slot {
  struct cf_burst_chunk *chunk; /* null until first needed */
  uint32_t serial;              /* 0 while it is empty */
  uint32_t function;            /* the burst's, or 0 */
  uint64_t function_work;       /* of its weight: the work in that function since it was traced */
  uint64_t unmatched_work;      /* of its weight: work in functions that have no burst yet */
};

struct round {
  uint64_t represented_work;
  uint32_t number, function;
};

enum { MAX_SLOTS = CF_KEPT_BURSTS * CF_MAX_PRECISION };

/* Apart from the rest, so that a forked child clears only the slots that are in use. */
static struct slot slots[MAX_SLOTS];
static struct round listed_rounds[MAX_SLOTS]; /* scratch, since the host's stack may be tiny */

static struct {
  struct cf_burst_reference newest, last_of_ended_thread;
  uint64_t unattributed_work; /* waits for the next burst */
  uint64_t random_state;
  uint32_t last_serial;
} reservoir;

static size_t slot_count(void) { return (size_t)CF_KEPT_BURSTS * cf_options.precision; }

static struct cf_burst_chunk *resolve(struct cf_burst_reference reference) {
  const struct slot *slot = &slots[reference.slot];
  return reference.serial && reference.serial == slot->serial ? slot->chunk : NULL;
}

static void empty_slot(struct slot *slot) {
  slot->serial = 0;
  if (slot->chunk)
    slot->chunk->event_count = 0;
}

void cf_reservoir_add_work(struct cf_attribution *attribution, uint64_t work) {
  if (!resolve(attribution->burst)) {
    attribution->burst = !attribution->has_traced && resolve(reservoir.last_of_ended_thread)
                             ? reservoir.last_of_ended_thread
                             : reservoir.newest;
    attribution->attributed_work = 0;
    attribution->is_of_other_thread = true;
  }
  struct cf_burst_chunk *chunk = resolve(attribution->burst);
  if (!chunk) {
    reservoir.unattributed_work += work;
    return;
  }
  chunk->represented_work += work;
  attribution->attributed_work += work;
}

static struct slot *newest_of_function(uint32_t function) {
  struct slot *newest = NULL;
  for (struct slot *slot = slots; slot < slots + slot_count(); slot++)
    if (slot->function == function && slot->serial > (newest ? newest->serial : 0))
      newest = slot;
  return newest;
}

void cf_reservoir_add_function_work(struct cf_attribution *attribution, uint32_t function,
                                    uint64_t work) {
  struct slot *slot = newest_of_function(function);
  if (slot) {
    slot->function_work += work;
  } else if (resolve(reservoir.newest)) {
    slot = &slots[reservoir.newest.slot];
    slot->unmatched_work += work;
  }
  if (slot)
    slot->chunk->represented_work += work;
  else
    cf_reservoir_add_work(attribution, work);
}

/* Takes up to this much off a burst's weight, which never falls below its own work. */
static uint64_t take_from(struct cf_burst_chunk *chunk, uint64_t work) {
  work = CF_MIN(work, chunk->represented_work - chunk->traced_work);
  chunk->represented_work -= work;
  return work;
}

/* A function's work between two of its bursts is split evenly between them. Its first burst is a
 * fair sample of the work in functions that had none, and so takes all of that. */
static uint64_t take_function_work(uint32_t function) {
  struct slot *previous = newest_of_function(function);
  if (previous) {
    previous->function_work /= 2;
    return take_from(previous->chunk, previous->function_work);
  }
  uint64_t work = 0;
  for (struct slot *slot = slots; slot < slots + slot_count(); slot++)
    if (slot->serial) {
      work += take_from(slot->chunk, slot->unmatched_work);
      slot->unmatched_work = 0;
    }
  return work;
}

/* A thread's work between two of its bursts is split evenly between them. */
static uint64_t take_thread_work(const struct cf_attribution *attribution) {
  struct cf_burst_chunk *chunk = resolve(attribution->burst);
  if (!chunk)
    return 0;
  return take_from(chunk, attribution->attributed_work / (attribution->is_of_other_thread ? 1 : 2));
}

/* Lists the kept rounds in order, all but the current one, and returns how many there are. */
static uint32_t list_rounds(uint32_t current_round) {
  uint32_t count = 0;
  for (const struct slot *slot = slots; slot < slots + slot_count(); slot++) {
    if (!slot->serial || slot->chunk->round == current_round)
      continue;
    uint32_t at = count;
    while (at && listed_rounds[at - 1].number > slot->chunk->round)
      at--;
    if (!at || listed_rounds[at - 1].number != slot->chunk->round) {
      memmove(&listed_rounds[at + 1], &listed_rounds[at], (count - at) * sizeof *listed_rounds);
      listed_rounds[at++] =
          (struct round){.number = slot->chunk->round, .function = slot->function};
      count++;
    }
    listed_rounds[at - 1].represented_work += slot->chunk->represented_work;
  }
  return count;
}

/* Drops the bursts of one round, and spreads their weight over those of the other. */
static void merge_rounds(struct round from, struct round to) {
  double share = (double)from.represented_work / (double)CF_MAX(to.represented_work, 1);
  for (struct slot *slot = slots; slot < slots + slot_count(); slot++) {
    if (slot->serial && slot->chunk->round == from.number)
      empty_slot(slot);
    else if (slot->serial && slot->chunk->round == to.number)
      slot->chunk->represented_work += (uint64_t)(share * (double)slot->chunk->represented_work);
  }
}

struct round_pair {
  const struct round *rounds[2];
  uint64_t cost;
};

static void consider_pair(struct round_pair *best, const struct round *first,
                          const struct round *second) {
  uint64_t cost = first->represented_work + second->represented_work;
  if (first->function == second->function)
    cost /= SAME_FUNCTION_PREFERENCE;
  if (cost < best->cost)
    *best = (struct round_pair){{first, second}, cost};
}

/* Merges the lightest two rounds that are neighbours, in the run or in their function, which keeps
 * the rest evenly spread. Each survives with a chance in line with its weight and then takes both,
 * which keeps estimates unbiased. Whole rounds go, since sharing shows only between the bursts of
 * one. */
static void merge_lightest_rounds(uint32_t current_round) {
  const struct round *end = listed_rounds + list_rounds(current_round);
  struct round_pair best = {.cost = UINT64_MAX};
  for (const struct round *round = listed_rounds; round + 1 < end; round++) {
    const struct round *later = round + 1;
    consider_pair(&best, round, later);
    while (later < end && later->function != round->function)
      later++;
    if (later < end)
      consider_pair(&best, round, later);
  }
  const struct round *const *pair = best.rounds;
  if (!pair[0])
    return;
  uint64_t pair_work = pair[0]->represented_work + pair[1]->represented_work;
  bool first_survives =
      cf_random(&reservoir.random_state) % CF_MAX(pair_work, 1) < pair[0]->represented_work;
  merge_rounds(*pair[first_survives], *pair[!first_survives]);
}

static struct slot *find_empty_slot(void) {
  for (struct slot *slot = slots; slot < slots + slot_count(); slot++) {
    if (!slot->chunk)
      slot->chunk =
          cf_store_add(CF_CHUNK_BURST, sizeof *slot->chunk + CF_SLOT_ENCODED_BYTES, NULL, 0);
    if (!slot->serial)
      return slot->chunk ? slot : NULL;
  }
  return NULL;
}

void cf_reservoir_add_burst(struct cf_attribution *attribution, const struct cf_burst_chunk *header,
                            const uint8_t *encoded) {
  reservoir.unattributed_work += take_thread_work(attribution) + header->traced_work;
  attribution->attributed_work = 0;
  /* A burst that begins as one phase ends shows the next, and must not stand for the first. */
  uint32_t function = attribution->first_function;
  if (function && 2 * attribution->final_function.work > header->traced_work)
    function = attribution->final_function.function;
  if (function)
    reservoir.unattributed_work += take_function_work(function);
  struct slot *slot = find_empty_slot();
  if (!slot) {
    merge_lightest_rounds(header->round);
    slot = find_empty_slot();
  }
  if (!slot)
    return;

  /* Another process may be reading the file, and takes the burst as whole once it has a count. */
  struct cf_burst_chunk unfinished = *header;
  unfinished.event_count = 0;
  unfinished.checksum = cf_hash_bytes(encoded, header->encoded_bytes);
  unfinished.represented_work = reservoir.unattributed_work;
  *slot->chunk = unfinished;
  memcpy(slot->chunk + 1, encoded, header->encoded_bytes);
  atomic_thread_fence(memory_order_release);
  slot->chunk->event_count = header->event_count;

  reservoir.unattributed_work = 0;
  *slot = (struct slot){slot->chunk, ++reservoir.last_serial, function, 0, 0};
  reservoir.newest = (struct cf_burst_reference){(uint32_t)(slot - slots), slot->serial};
  *attribution = (struct cf_attribution){.burst = reservoir.newest, .has_traced = true};
}

void cf_reservoir_note_pace(const struct cf_attribution *attribution, uint32_t ticks) {
  struct cf_burst_chunk *chunk = resolve(attribution->burst);
  if (chunk && !attribution->is_of_other_thread && !chunk->pace_after_ticks)
    chunk->pace_after_ticks = ticks;
}

void cf_reservoir_note_thread_end(const struct cf_attribution *attribution) {
  if (!attribution->is_of_other_thread && resolve(attribution->burst))
    reservoir.last_of_ended_thread = attribution->burst;
}

void cf_reservoir_clear(void) {
  for (struct slot *slot = slots; slot < slots + slot_count(); slot++)
    empty_slot(slot);
  reservoir.unattributed_work = 0;
}

void cf_reservoir_after_fork(void) {
  memset(slots, 0, slot_count() * sizeof *slots);
  memset(&reservoir, 0, sizeof reservoir);
}
