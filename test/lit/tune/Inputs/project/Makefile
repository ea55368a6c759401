# It does not track headers, and has flags that only GCC knows.
CC = gcc
CFLAGS = -O1 -Werror -Wlogical-op -fno-tree-pre

program: main.o
	$(CC) main.o -o program
