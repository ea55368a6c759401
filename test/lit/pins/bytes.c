// RUN: %pins %s
// expected-remark@*:* {{iovec[all]: defined in a system header}}
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

struct stamp {
  int day, second;
};
struct record {
  long key;
  struct stamp stamps[2];
};
void save(struct record *records, FILE *file) {
  // expected-remark@+2 {{record[all]: its bytes pass through fwrite}}
  // expected-remark@+1 {{stamp[all]}}
  fwrite(records, sizeof *records, 4, file);
}

struct message {
  long kind, body;
};
struct connection {
  int socket;
  struct message last;
  long count;
  char text[64];
};
void receive(struct connection *connection) {
  // expected-remark@+1 {{message[all]: its bytes pass through recv}}
  recv(connection->socket, &connection->last, sizeof connection->last, 0);
  read(connection->socket, connection->text, connection->count);
  write(connection->socket, &connection->count, sizeof connection->count);
}

struct header {
  int magic, version;
  long cached, uses;
};
void save_start(struct header *header) {
  // expected-remark@+1 {{header[..version]}}
  write(1, header, 8);
}

struct request {
  int code, value;
};
void control(struct request *request) {
  // expected-remark@+1 {{request[all]: its bytes pass through ioctl}}
  ioctl(0, 1, request);
}

struct frame {
  int length, flags;
};
void gather(struct frame *frame) {
  struct iovec parts[1];
  // expected-remark@+1 {{frame[all]: its bytes pass through iov_base}}
  parts[0].iov_base = frame;
  writev(1, parts, 1);
}

static void write_all(const void *data, size_t size) {
  for (const char *next = data; size > 0; size--)
    next += write(1, next, 1);
}
static void log_bytes(const void *data, size_t size) { write_all(data, size); }
struct entry {
  long time;
  const char *text;
};
void log_entry(struct entry *entry) {
  // expected-remark@+1 {{entry[all]: its bytes pass through write}}
  log_bytes(entry, sizeof *entry);
}

void store(const void *data, size_t size);
struct setting {
  int id, value;
};
void persist(struct setting *setting) {
  // expected-remark@+1 {{setting[all]: passed as bytes to store}}
  store(setting, sizeof *setting);
}

struct index {
  long count, root;
};
struct node {
  long left, right;
};
static void *map_file(int descriptor) {
  return mmap(NULL, 4096, PROT_READ, MAP_SHARED, descriptor, 0);
}
long root(void) {
  // expected-remark@+1 {{index[all]: laid over bytes that pass through mmap}}
  return ((struct index *)map_file(3))->root;
}
struct node *nodes(void) {
  return mmap(NULL, sizeof(struct node), PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

struct reply {
  int status, length;
};
void answer(void) {
  _Alignas(8) char buffer[64];
  // expected-remark@+1 {{reply[all]: laid over bytes that pass through send}}
  struct reply *reply = (struct reply *)buffer;
  reply->status = 0;
  send(1, buffer, 8, 0);
}

struct packet {
  short port, length;
};
int parse(const unsigned char *bytes) {
  // expected-remark@+1 {{packet[all]: cast from a byte buffer}}
  return ((const struct packet *)bytes)->port;
}
struct greeting {
  short port, length;
};
void fill(char *out) {
  // expected-remark@+1 {{greeting[all]: cast from a byte buffer}}
  ((struct greeting *)out)->port = 1;
}

struct encoded {
  int a, b;
};
void encode(char *out, struct encoded *value) {
  // expected-remark@+1 {{encoded[all]: memcpy pairs its bytes with a byte buffer}}
  memcpy(out, value, sizeof *value);
}
struct halves {
  uint32_t low, high;
};
uint64_t join(struct halves halves) {
  uint64_t word;
  // expected-remark@+1 {{halves[all]: memcpy pairs its bytes with values of type uint64_t}}
  memcpy(&word, &halves, sizeof word);
  return word;
}
struct old_form {
  int a;
  float b;
};
struct new_form {
  int a;
  float b;
  long c;
  double d;
};
void upgrade(struct new_form *to, struct old_form *from) {
  // expected-remark@+2 {{old_form[all]}}
  // expected-remark@+1 {{new_form[..b]}}
  memcpy(to, from, sizeof *from);
}

static unsigned mix(const void *data, size_t size) {
  const unsigned char *bytes = data;
  unsigned sum = 0;
  while (size--)
    sum = sum * 31 + *bytes++;
  return sum;
}
struct key {
  int table, row;
};
unsigned bucket(struct key *key) {
  // expected-remark@+1 {{key[all]: used byte by byte}}
  return mix(key, sizeof *key);
}

struct version {
  char major, minor;
};
int compare(struct version *a, struct version *b) {
  // expected-remark@+1 {{version[all]: ordered by memcmp}}
  return memcmp(a, b, sizeof *a);
}

struct context {
  long stack, frame;
};
void restore(struct context *context) {
  // expected-remark@+1 {{context[all]: assembly}}
  __asm__("movq 8(%0), %%rax" : : "r"(context));
}

struct counted {
  int a, b, c, d;
};
void save_three(struct counted *counted, FILE *file) {
  // expected-remark@+1 {{counted[..c]}}
  fwrite(counted, sizeof(int), 3, file);
}

struct middle {
  int a, b, c, d;
};
void save_two(struct middle *middle, FILE *file) {
  // expected-remark@+1 {{middle[b..c]}}
  fwrite(&middle->b, sizeof(int), 2, file);
}

// Harmless from here on.
struct cell {
  long a, b;
};
struct tile {
  int a, b;
};
static void copy(void *to, const void *from, size_t size) { memcpy(to, from, size); }
static void swap_bytes(void *left, void *right, size_t size) {
  for (char *a = left, *b = right; size--; a++, b++) {
    char temporary = *a;
    *a = *b;
    *b = temporary;
  }
}
int by_a(const void *, const void *);
void pool_free(void *block, size_t size);
int whole(struct cell *cells, struct tile *tiles) {
  memset(cells, 0, 4 * sizeof *cells);
  memmove(cells, cells + 2, 2 * sizeof *cells);
  memcpy((char *)&cells[3], (char *)cells, sizeof *cells);
  copy(&cells[2], cells, sizeof *cells);
  copy(&tiles[2], tiles, sizeof *tiles);
  swap_bytes(cells, cells + 2, sizeof *cells);
  qsort(cells, 4, sizeof *cells, by_a);
  printf("%p %zu\n", (void *)cells, sizeof *cells);
  write(1, cells + 1, 100);
  __asm__ volatile("" : : "r"(cells) : "memory");
  pool_free(tiles, sizeof *tiles);
  return memcmp(cells, &cells[2], sizeof *cells) == 0;
}
struct vector {
  char *items;
  size_t count;
};
static void push(struct vector *vector, const void *item, size_t size) {
  memcpy(vector->items + vector->count++ * size, item, size);
}
void add_cell(struct vector *vector, struct cell cell) { push(vector, &cell, sizeof cell); }
