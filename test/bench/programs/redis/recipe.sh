# The Redis server (C, its own Makefile).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo redis; }

generate() { awk -f "$INPUTS/commands.awk" >commands.txt; }

build() { make -C src MALLOC=libc USE_SYSTEMD=no redis-server; }

binaries() { echo src/redis-server; }

# The client's time counts too, so it only sends a finished file and sums the replies.
workload() {
  rm -f redis.sock
  timeout 600 $RUN src/redis-server --port 0 --unixsocket redis.sock --save '' --logfile redis.log &
  python3 -IS "$INPUTS/client.py" redis.sock commands.txt || { kill $! && return 1; }
  wait $!
}
