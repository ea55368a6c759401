#include "collect/sampler_slots.h"

#include "collect/sampler_schedule.h"
#include "collect/store.h"
#include "support/numbers.h"

#include <stdatomic.h>

struct slot {
  struct cf_burst_chunk *chunk; /* null until first needed */
  uint32_t serial;              /* 0 while it is empty */
};

struct round {
  uint64_t represented_ticks;
  uint32_t number;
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
  chunk->represented_ticks += ticks;
  account->credited_ticks += ticks;
}

/* A thread's work between two of its bursts is split evenly between them. */
static uint64_t take_back_ticks(const struct cf_account *account) {
  struct cf_burst_chunk *chunk = resolve(account->burst);
  if (!chunk)
    return 0;
  uint64_t ticks = account->is_borrowed ? account->credited_ticks : account->credited_ticks / 2;
  ticks = CF_MIN(ticks, chunk->represented_ticks - chunk->traced_ticks);
  chunk->represented_ticks -= ticks;
  return ticks;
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
      kept.rounds[at++] = (struct round){.number = slot->chunk->round};
      count++;
    }
    kept.rounds[at - 1].represented_ticks += slot->chunk->represented_ticks;
  }
  return count;
}

static void pass_weight(struct round from, struct round to) {
  double share = (double)from.represented_ticks / (double)CF_MAX(to.represented_ticks, 1);
  for (struct slot *slot = kept.slots; slot < kept.slots + CF_KEPT_BURSTS; slot++) {
    if (slot->serial && slot->chunk->round == from.number)
      empty_slot(slot);
    else if (slot->serial && slot->chunk->round == to.number)
      slot->chunk->represented_ticks += (uint64_t)(share * (double)slot->chunk->represented_ticks);
  }
}

/* Merges the lightest two neighbouring rounds, which keeps the rest evenly spread. Each survives
 * with a chance in line with its weight and then takes both, which keeps estimates unbiased. Whole
 * rounds go, since sharing shows only between the bursts of one. */
static void drop_a_round(uint32_t spared_round) {
  uint32_t count = list_rounds(spared_round);
  const struct round *pair = NULL;
  uint64_t pair_ticks = UINT64_MAX;
  for (const struct round *round = kept.rounds; round + 1 < kept.rounds + count; round++) {
    uint64_t ticks = round[0].represented_ticks + round[1].represented_ticks;
    if (ticks < pair_ticks) {
      pair = round;
      pair_ticks = ticks;
    }
  }
  if (!pair)
    return;
  bool first_survives =
      cf_random(&kept.random_state) % CF_MAX(pair_ticks, 1) < pair[0].represented_ticks;
  pass_weight(pair[first_survives], pair[!first_survives]);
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
  kept.unplaced_ticks += take_back_ticks(account) + header->traced_ticks;
  account->credited_ticks = 0;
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
  unfinished.represented_ticks = kept.unplaced_ticks;
  *slot->chunk = unfinished;
  memcpy(slot->chunk + 1, encoded, header->encoded_bytes);
  atomic_thread_fence(memory_order_release);
  slot->chunk->event_count = header->event_count;

  kept.unplaced_ticks = 0;
  slot->serial = ++kept.last_serial;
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
