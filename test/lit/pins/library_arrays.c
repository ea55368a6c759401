// RUN: %pins %s
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct ends {
  int reader, writer;
};
struct command {
  char *program, *option, *end;
};
int start(struct ends *ends, struct command *command) {
  // expected-remark@+1 {{ends[all]: used as an array}}
  int status = pipe((int *)ends);
  // expected-remark@+1 {{command[all]: used as an array}}
  return status + ends->reader + getopt(2, (char **)command, command->option);
}

struct symbol {
  char name[16];
  long value, uses;
};
static void drop_key(char *key) { free(key); }
void forget(struct symbol *symbol) {
  // expected-remark@+1 {{symbol[..name]: it may be freed through the address of its first member}}
  drop_key(symbol->name);
}

// A first array that is only copied from may move.
struct person {
  char name[16];
  long age;
};
void greet(struct person *person, size_t length) {
  char *copy = strdup(person->name);
  memcpy(person->name, copy, length);
  free(copy);
}
