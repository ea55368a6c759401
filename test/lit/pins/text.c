// Text and literals that cover more than one field.
// RUN: %pins %s
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct date {
  char year[4], dash, month[2];
};
char columns_of_input(void) {
  // expected-remark@+1 {{date[all]?: laid over an array of its fields' type}}
  return ((const struct date *)getenv("DATE"))->month[0];
}

struct line {
  char name[8], space, value[4];
  long count, total;
};
long columns_of_output(struct line *line) {
  // expected-remark@+1 {{line[..value]: it is read as a string by puts}}
  return puts((char *)line) + line->count;
}

struct person {
  char name[8], city[8];
};
char *allocate(size_t size_bytes) { return malloc(size_bytes); }
int by_name(void) {
  struct person *person = (struct person *)allocate(sizeof *person);
  // expected-remark@+1 {{person[..name]: it is read as a string by strcmp}}
  return strcmp((char *)person, "x") + person->city[0];
}

struct chunk {
  char tag[4];
  char nul; // expected-remark {{chunk[tag..nul]?: a field that ends the array before it}}
  char name[4];
  char kind;
  int zero_count;
};

struct packet {
  short length, kind;
};
int from_literal(void) {
  struct packet packet;
  // expected-remark@+1 {{packet[all]: it lies in memory from a string literal}}
  memcpy(&packet, "\x01\x00\x02\x00", sizeof packet);
  return packet.kind;
}
