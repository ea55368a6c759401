# Writes and reads of strings, hashes and sorted sets, whose replies do not depend on hashing.
function below(bound) { return (state = state * 48271 % 2147483647) % bound }

BEGIN {
  state = 1
  ORS = "\r\n"
  for (i = 0; i < 80000; i++) {
    print "SET key:" below(50000), "value-" i
    print "GET key:" below(50000)
    print "HINCRBY hash:" below(20), "field-" below(3000), 1
    print "ZADD ranking:" below(20), below(1000000), "player-" below(3000)
    print "ZRANK ranking:" below(20), "player-" below(3000)
  }
}
