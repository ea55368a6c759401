/* A toy exchange. Each quote goes through a long book of orders and reads four small fields of
 * each, but they were declared between the large ones, so every order costs four cache lines. */
#include <stdio.h>
#include <stdlib.h>

enum { ORDER_COUNT = 20000, QUOTE_COUNT = 1000 };
enum side { BUY, SELL };

struct order {
  long price;      /* in cents */
  char client[56]; /* who placed it */
  long quantity;
  char venue[56];
  enum side side;
  char comment[60];
  long expiry;
  char audit_trail[56];
};

static _Alignas(64) struct order orders[ORDER_COUNT];
static const struct order *book[ORDER_COUNT];

static void fill_book(void) {
  for (int i = 0; i < ORDER_COUNT; i++) {
    struct order *order = &orders[i * 7919 % ORDER_COUNT];
    order->price = 9000 + i * 37 % 2000;
    order->quantity = 1 + i % 50;
    order->side = i % 8 ? SELL : BUY;
    order->expiry = i;
    snprintf(order->client, sizeof order->client, "client %d", i % 100);
    book[i] = order;
  }
}

/* How many shares are for sale at or below a price. */
static long shares_offered(long limit, long now) {
  long shares = 0;
  for (int i = 0; i < ORDER_COUNT; i++) {
    const struct order *order = book[i];
    if (order->expiry >= now && order->side == SELL && order->price <= limit)
      shares += order->quantity;
  }
  return shares;
}

int main(void) {
  fill_book();
  long shares = 0;
  for (int quote = 0; quote < QUOTE_COUNT; quote++)
    shares += shares_offered(10700 + quote % 300, quote);
  printf("%ld shares offered over %d quotes\n", shares, QUOTE_COUNT);
  return EXIT_SUCCESS;
}
