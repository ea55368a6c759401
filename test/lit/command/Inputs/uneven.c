// A list whose items lie among other blocks. A macro adds a field, and one more test to the walk.
#include "case.h"

enum { ITEMS = 20000, ROUNDS = 300 };

struct item {
  struct item *next;
  long key, value;
#ifdef GROWN
  char note[64];
#endif
};

static struct item *head;
static void *others[ITEMS];

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < ITEMS; i++) {
    struct item *item = calloc(1, sizeof *item);
    if (!item)
      return 1;
    item->next = head;
    head = item;
    if (next_index(&state, 4) == 0)
      others[i] = malloc(8 + next_index(&state, 32));
    KEEP(others[i]);
  }
  for (int round = 0; round < ROUNDS; round++)
    for (struct item *item = head; item; item = item->next) {
#ifdef GROWN
      if (item->key < 0)
        continue;
#endif
      KEEP(item->key + item->value);
    }
}
