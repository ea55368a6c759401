/* A toy exchange. Matching walks a long list of orders and reads four small fields of each, but
 * they were declared between the large ones, so every order costs four cache lines. */
#include <stdio.h>
#include <stdlib.h>

enum { ORDER_COUNT = 20000, QUOTE_COUNT = 300 };
enum side { BUY, SELL };

struct order {
  long price;      /* in cents */
  char client[56]; /* who placed it */
  long quantity;
  char venue[56];
  enum side side;
  char comment[60];
  struct order *next;
  char audit_trail[56];
};

static _Alignas(64) struct order orders[ORDER_COUNT];

static struct order *fill_book(void) {
  struct order *book = NULL;
  for (int i = 0; i < ORDER_COUNT; i++) {
    struct order *order = &orders[i * 7919 % ORDER_COUNT];
    order->price = 9000 + i * 37 % 2000;
    order->quantity = 1 + i % 50;
    order->side = i % 8 ? SELL : BUY;
    snprintf(order->client, sizeof order->client, "client %d", i % 100);
    order->next = book;
    book = order;
  }
  return book;
}

/* How many shares are for sale at or below a price. */
static long shares_offered(const struct order *book, long limit) {
  long shares = 0;
  for (const struct order *order = book; order; order = order->next)
    if (order->side == SELL && order->price <= limit)
      shares += order->quantity;
  return shares;
}

int main(void) {
  const struct order *book = fill_book();
  long shares = 0;
  for (int quote = 0; quote < QUOTE_COUNT; quote++)
    shares += shares_offered(book, 10700 + quote);
  printf("%ld shares offered over %d quotes\n", shares, QUOTE_COUNT);
  return EXIT_SUCCESS;
}
