# The same numbers below n in every awk.
function random(n) { seed = (seed ? seed : 1) * 16807 % 2147483647; return seed % n }
