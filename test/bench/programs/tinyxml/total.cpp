// Adds up the prices in a shop's orders, and prints the orders with that total.
#include "tinyxml.h"
int main() {
  TiXmlDocument document("shop.xml");
  if (!document.LoadFile())
    return 1;
  TiXmlElement *shop = document.RootElement();
  long total = 0;
  for (auto *order = shop->FirstChildElement(); order; order = order->NextSiblingElement())
    for (auto *item = order->FirstChildElement("item"); item; item = item->NextSiblingElement())
      total += strtol(item->FirstChildElement("price")->GetText(), nullptr, 10);
  shop->SetAttribute("total", static_cast<int>(total));
  document.Print();
}
