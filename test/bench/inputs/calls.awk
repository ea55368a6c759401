# Prints `functions` C functions that call each other.
BEGIN {
  for (i = 0; i < functions; i++) {
    printf "int f%d(int value) {\n", i
    for (k = random(20); k >= 0; k--) printf "  value += f%d(value);\n", random(i + 1)
    print "  return value;\n}"
  }
}
