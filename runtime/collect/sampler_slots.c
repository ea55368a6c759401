#include "collect/sampler_slots.h"

#include "collect/sampler_schedule.h"
#include "collect/store.h"
#include "support/numbers.h"

#include <stdatomic.h>

/* How much heavier two bursts of one function may be than two of different ones, and still be
 * merged first. */
enum { SAME_FUNCTION_PREFERENCE = 4 };

struct slot {
  struct cf_burst_chunk *chunk; /* null until first needed */
  uint32_t serial;              /* 0 while it is empty */
  uint32_t function;            /* where the burst began, or 0 */
  uint64_t function_ticks;      /* credited for that function */
  uint64_t stray_ticks;         /* credited for functions in which no burst has begun */
};

struct round {
  uint64_t represented_work;
  uint32_t number, function;
};

static struct {
  struct slot slots[CF_KEPT_BURSTS];
  struct round rounds[CF_KEPT_BURSTS]; /* scratch, since the host's stack may be tiny */
  struct cf_burst_reference newest, heir;
  uint64_t unplaced_ticks; /* credited while there was no burst */
  uint64_t random_state;
  uint32_t last_serial;
} kept;

static struct cf_burst_chunk *resolve(struct cf_burst_reference reference) {
  const struct slot *slot = &kept.slots[reference.slot];
  return reference.serial && reference.serial == slot->serial ? slot->chunk : NULL;
}

static void empty_slot(struct slot *slot) {
  slot->serial = 0;
  if (slot->chunk)
    slot->chunk->event_count = 0;
}

void cf_slots_credit(struct cf_account *account, uint64_t ticks) {
  if (!resolve(account->burst)) {
    account->burst = !account->has_traced && resolve(kept.heir) ? kept.heir : kept.newest;
    account->credited_ticks = 0;
    account->is_borrowed = true;
  }
  struct cf_burst_chunk *chunk = resolve(account->burst);
  if (!chunk) {
    kept.unplaced_ticks += ticks;
    return;
  }
  chunk->represented_work += ticks;
  account->credited_ticks += ticks;
}

static struct slot *newest_of_function(uint32_t function) {
  struct slot *newest = NULL;
  for (struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++)
    if (slot->function == function && slot->serial > (newest ? newest->serial : 0))
      newest = slot;
  return newest;
}

void cf_slots_credit_function(struct cf_account *account, uint32_t function, uint64_t ticks) {
  struct slot *slot = newest_of_function(function);
  if (slot) {
    slot->function_ticks += ticks;
  } else if (resolve(kept.newest)) {
    slot = &kept.slots[kept.newest.slot];
    slot->stray_ticks += ticks;
  }
  if (slot)
    slot->chunk->represented_work += ticks;
  else
    cf_slots_credit(account, ticks);
}

static uint64_t take_from(struct cf_burst_chunk *chunk, uint64_t ticks) {
  ticks = CF_MIN(ticks, chunk->represented_work - chunk->traced_work);
  chunk->represented_work -= ticks;
  return ticks;
}

/* A function's work between two of its bursts is split evenly between them. Its first burst is a
 * fair sample of the work in functions that had none, and so takes all of that. */
static uint64_t take_function_ticks(uint32_t function) {
  struct slot *previous = newest_of_function(function);
  if (previous) {
    previous->function_ticks /= 2;
    return take_from(previous->chunk, previous->function_ticks);
  }
  uint64_t ticks = 0;
  for (struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++)
    if (slot->serial) {
      ticks += take_from(slot->chunk, slot->stray_ticks);
      slot->stray_ticks = 0;
    }
  return ticks;
}

/* A thread's work between two of its bursts is split evenly between them. */
static uint64_t take_back_ticks(const struct cf_account *account) {
  struct cf_burst_chunk *chunk = resolve(account->burst);
  if (!chunk)
    return 0;
  return take_from(chunk, account->credited_ticks / (account->is_borrowed ? 1 : 2));
}

/* Lists the kept rounds in order, all but one, and returns how many there are. */
static uint32_t list_rounds(uint32_t spared_round) {
  uint32_t count = 0;
  for (const struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++) {
    if (!slot->serial || slot->chunk->round == spared_round)
      continue;
    uint32_t at = count;
    while (at && kept.rounds[at - 1].number > slot->chunk->round)
      at--;
    if (!at || kept.rounds[at - 1].number != slot->chunk->round) {
      memmove(&kept.rounds[at + 1], &kept.rounds[at], (count - at) * sizeof *kept.rounds);
      kept.rounds[at++] = (struct round){.number = slot->chunk->round, .function = slot->function};
      count++;
    }
    kept.rounds[at - 1].represented_work += slot->chunk->represented_work;
  }
  return count;
}

static void pass_weight(struct round from, struct round to) {
  double share = (double)from.represented_work / (double)CF_MAX(to.represented_work, 1);
  for (struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++) {
    if (slot->serial && slot->chunk->round == from.number)
      empty_slot(slot);
    else if (slot->serial && slot->chunk->round == to.number)
      slot->chunk->represented_work += (uint64_t)(share * (double)slot->chunk->represented_work);
  }
}

struct round_pair {
  const struct round *rounds[2];
  uint64_t price;
};

static void consider_pair(struct round_pair *best, const struct round *first,
                          const struct round *second) {
  uint64_t price = first->represented_work + second->represented_work;
  if (first->function == second->function)
    price /= SAME_FUNCTION_PREFERENCE;
  if (price < best->price)
    *best = (struct round_pair){{first, second}, price};
}

/* Merges the lightest two rounds that are neighbours, in the run or in their function, which keeps
 * the rest evenly spread. Each survives with a chance in line with its weight and then takes both,
 * which keeps estimates unbiased. Whole rounds go, since sharing shows only between the bursts of
 * one. */
static void drop_a_round(uint32_t spared_round) {
  const struct round *end = kept.rounds + list_rounds(spared_round);
  struct round_pair best = {.price = UINT64_MAX};
  for (const struct round *round = kept.rounds; round + 1 < end; round++) {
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
  uint64_t pair_ticks = pair[0]->represented_work + pair[1]->represented_work;
  bool first_survives =
      cf_random(&kept.random_state) % CF_MAX(pair_ticks, 1) < pair[0]->represented_work;
  pass_weight(*pair[first_survives], *pair[!first_survives]);
}

static struct slot *find_empty_slot(void) {
  for (struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++) {
    if (!slot->chunk)
      slot->chunk =
          cf_store_add(CF_CHUNK_BURST, sizeof *slot->chunk + CF_SLOT_ENCODED_BYTES, NULL, 0);
    if (!slot->serial)
      return slot->chunk ? slot : NULL;
  }
  return NULL;
}

void cf_slots_keep(struct cf_account *account, const struct cf_burst_chunk *header,
                   const uint8_t *encoded) {
  kept.unplaced_ticks += take_back_ticks(account) + header->traced_work;
  account->credited_ticks = 0;
  /* A burst that begins as one phase ends shows the next, and must not stand for the first. */
  if (account->burst_function && 2 * account->stay.ticks > header->traced_work)
    account->burst_function = account->stay.function;
  if (account->burst_function)
    kept.unplaced_ticks += take_function_ticks(account->burst_function);
  struct slot *slot = find_empty_slot();
  if (!slot) {
    drop_a_round(header->round);
    slot = find_empty_slot();
  }
  if (!slot)
    return;

  /* Another process may be reading the file, and takes the burst as whole once it has a count. */
  struct cf_burst_chunk unfinished = *header;
  unfinished.event_count = 0;
  unfinished.checksum = cf_hash_bytes(encoded, header->encoded_bytes);
  unfinished.represented_work = kept.unplaced_ticks;
  *slot->chunk = unfinished;
  memcpy(slot->chunk + 1, encoded, header->encoded_bytes);
  atomic_thread_fence(memory_order_release);
  slot->chunk->event_count = header->event_count;

  kept.unplaced_ticks = 0;
  *slot = (struct slot){slot->chunk, ++kept.last_serial, account->burst_function, 0, 0};
  kept.newest = (struct cf_burst_reference){(uint32_t)(slot - kept.slots), slot->serial};
  *account = (struct cf_account){.burst = kept.newest, .has_traced = true};
}

void cf_slots_bequeath(const struct cf_account *account) {
  if (!account->is_borrowed && resolve(account->burst))
    kept.heir = account->burst;
}

void cf_slots_empty(void) {
  for (struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++)
    empty_slot(slot);
  kept.unplaced_ticks = 0;
}

void cf_slots_forget(void) { memset(&kept, 0, sizeof kept); }
