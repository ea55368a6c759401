/* A toy ledger. Each entry is allocated right after its note, so the entries lie far apart, and a
 * walk over them waits for memory at every step. `cachefrag tune` finds that a pool helps. */
#include <stdio.h>
#include <stdlib.h>

enum { ENTRY_COUNT = 100000, ACCOUNT_COUNT = 40, LONGEST_NOTE_BYTES = 600 };

struct entry {
  struct entry *next;
  long cents;
  int account;
  char *note;
};

static struct entry *add_entry(struct entry *ledger, unsigned number) {
  size_t note_bytes = 32 + (number * 2654435761U >> 8) % LONGEST_NOTE_BYTES;
  char *note = malloc(note_bytes);
  struct entry *entry = malloc(sizeof *entry);
  if (!note || !entry)
    abort();
  snprintf(note, note_bytes, "payment %u", number);
  entry->next = ledger;
  entry->cents = number * 37 % 10000;
  entry->account = (int)(number % ACCOUNT_COUNT);
  entry->note = note;
  return entry;
}

static long balance(const struct entry *ledger, int account) {
  long cents = 0;
  for (const struct entry *entry = ledger; entry; entry = entry->next)
    if (entry->account == account)
      cents += entry->cents;
  return cents;
}

int main(void) {
  struct entry *ledger = NULL;
  for (unsigned number = 0; number < ENTRY_COUNT; number++)
    ledger = add_entry(ledger, number);
  for (int account = 0; account < ACCOUNT_COUNT; account++)
    printf("account %d: %ld cents\n", account, balance(ledger, account));
  while (ledger) {
    struct entry *next = ledger->next;
    free(ledger->note);
    free(ledger);
    ledger = next;
  }
  return EXIT_SUCCESS;
}
