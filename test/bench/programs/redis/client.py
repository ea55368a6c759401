"""usage: client.py SOCKET COMMANDS

Sends the commands to a server that is starting, prints a checksum of its replies, and stops it.
"""

import socket
import sys
import time
import zlib

START_SECONDS = 60
LAST_REPLY = b"finished\r\n"


def main() -> None:
    with socket.socket(socket.AF_UNIX) as server, open(sys.argv[2], "rb") as commands:
        deadline = time.monotonic() + START_SECONDS
        while server.connect_ex(sys.argv[1]):
            if time.monotonic() > deadline:
                sys.exit("the server did not start")
            time.sleep(0.05)
        server.sendfile(commands)
        server.sendall(b"ECHO " + LAST_REPLY)
        replies = bytearray()
        while not replies.endswith(LAST_REPLY):
            if not (more := server.recv(1 << 20)):
                sys.exit("the server closed the connection")
            replies += more
        print(len(replies), zlib.crc32(replies))
        server.sendall(b"SHUTDOWN NOSAVE\r\n")
        server.recv(1)


if __name__ == "__main__":
    main()
