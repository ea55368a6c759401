# Prints `orders` orders as XML.
BEGIN {
  print "<shop>"
  for (i = 0; i < orders; i++) {
    printf "<order id=\"%d\" region=\"r%d\"><customer>c%d</customer>\n", i, random(20), random(999)
    for (k = random(4); k >= 0; k--)
      printf " <item sku=\"s%d\"><qty>%d</qty><price>%d</price></item>\n",
        random(500), random(9), random(99)
    print "</order>"
  }
  print "</shop>"
}
