/* Adds up the prices in a shop's orders, and prints the orders with that total. */
#include "mxml.h"
int main(void) {
  mxml_node_t *shop = mxmlLoadFile(NULL, stdin, MXML_OPAQUE_CALLBACK);
  long total = 0;
  for (mxml_node_t *price = shop;
       (price = mxmlFindElement(price, shop, "price", NULL, NULL, MXML_DESCEND));)
    total += strtol(mxmlGetOpaque(price), NULL, 10);
  mxmlElementSetAttrf(shop, "total", "%ld", total);
  mxmlSaveFile(shop, stdout, MXML_NO_CALLBACK);
  mxmlDelete(shop);
}
