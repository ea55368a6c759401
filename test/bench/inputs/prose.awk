# Prints a manual of `sections` sections. The formats of its parts are arguments, as for printf.
function word() { return sprintf("w%x", random(random(50000) + 1) * 79) }
function line(    text, k) {
  for (k = 6 + random(6); k > 0; k--) text = text (random(15) ? word() : sprintf(stress, word())) " "
  return text word()
}
BEGIN {
  for (i = 0; i < sections; i++) {
    printf heading, i, word()
    for (p = random(5); p >= 0; p--) {
      text = line()
      for (n = random(6); n > 0; n--) text = text "\n" line()
      printf paragraph, text
    }
  }
}
