# Prints 2.5 million words, the common ones far more often than the rare.
function random(n) { seed = seed * 16807 % 2147483647; return seed % n }
BEGIN {
  seed = 1
  for (i = 1; i <= 2500000; i++) printf "w%x%s", random(random(5000) + 1) * 7919, i % 12 ? " " : "\n"
}
