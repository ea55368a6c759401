// Looking for pins lays out structs that the compiler itself would not.
// RUN: %cc -Wpadded -Werror -c %s -o %t.o

struct unused {
  char tag;
  long value;
};
