// RUN: %pins %s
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
  // expected-remark@+2 {{stamp[all]: its bytes pass through fwrite}}
  // expected-remark@+1 {{record[all]: its bytes pass through fwrite}}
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
  // expected-remark@+1 {{header[..version]: its bytes pass through write}}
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
  // expected-remark@+1 {{setting[all]?: its bytes reach code that cannot be seen: store}}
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
  // expected-remark@+1 {{index[all]: it lies in memory from mmap}}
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
  // expected-remark@+1 {{reply[all]: its bytes pass through send}}
  struct reply *reply = (struct reply *)buffer;
  reply->status = 0;
  send(1, buffer, 8, 0);
}

struct packet {
  short port, length;
};
int parse(const unsigned char *bytes) {
  // expected-remark@+1 {{packet[all]?: it lies in bytes from a caller that cannot be seen}}
  return ((const struct packet *)bytes)->port;
}
struct greeting {
  short port, length;
};
void fill(char *out) {
  // expected-remark@+1 {{greeting[all]?: it lies in bytes from a caller that cannot be seen}}
  ((struct greeting *)out)->port = 1;
}

struct encoded {
  int a, b;
};
void encode(char *out, struct encoded *value) {
  // expected-remark@+1 {{encoded[all]?: it lies in bytes from a caller that cannot be seen}}
  memcpy(out, value, sizeof *value);
}
struct halves {
  uint32_t low, high;
};
uint64_t join(struct halves halves) {
  uint64_t word;
  // expected-remark@+1 {{halves[all]: its start is used through a pointer of another type}}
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
  // expected-remark@+2 {{new_form[..b]: only its first bytes are covered by memcpy}}
  // expected-remark@+1 {{old_form[all]: its bytes are copied to or from those of new_form}}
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
  // expected-remark@+1 {{version[all]: the order of its bytes shows in memcmp}}
  return memcmp(a, b, sizeof *a);
}

struct context {
  long stack, frame;
};
void restore(struct context *context) {
  // expected-remark@+1 {{context[all]?: its bytes reach code that cannot be seen: inline assembly}}
  __asm__("movq 8(%0), %%rax" : : "r"(context));
}

struct counted {
  int a, b, c, d;
};
void save_three(struct counted *counted, FILE *file) {
  // expected-remark@+1 {{counted[..c]: its bytes pass through fwrite}}
  fwrite(counted, sizeof(int), 3, file);
}

struct middle {
  int a, b, c, d;
};
void save_two(struct middle *middle, FILE *file) {
  // expected-remark@+1 {{middle[b..c]: fwrite runs from one field into the next}}
  fwrite(&middle->b, sizeof(int), 2, file);
}

struct packed_up {
  long id, balance;
};
static size_t pack(const struct packed_up *from, void *out) {
  // expected-remark@+1 {{packed_up[all]: its bytes pass through write}}
  memcpy(out, from, sizeof *from);
  return sizeof *from;
}
void pack_and_write(const struct packed_up *value) {
  char buffer[64];
  write(1, buffer, pack(value, buffer));
}

// A page goes out whole, with whatever was laid over it.
struct page {
  char *data;
};
struct row {
  long key, value;
};
void flush(struct page *page) { write(1, page->data, 4096); }
// expected-remark@+1 {{row[all]: its bytes pass through write}}
long first_key(struct page *page) { return ((struct row *)page->data)->key; }

// A list holds all sorts of things, so the length has to tell which is written.
struct chunk {
  void *data;
  size_t size;
};
struct sent {
  long a, b;
};
struct only_kept {
  long a, b;
};
void send_chunk(struct chunk *chunk) { write(1, chunk->data, chunk->size); }
void fill_chunks(struct chunk *chunks, struct sent *sent, struct only_kept *kept) {
  // expected-remark@+1 {{sent[all]?: its bytes pass through write}}
  chunks[0] = (struct chunk){sent, sizeof *sent};
  chunks[1].data = kept;
}

struct mapped_header {
  long count, version;
};
struct mapped_entry {
  long key, value;
};
long first_value(void) {
  // expected-remark@+1 {{mapped_header[all]: it lies in memory from mmap}}
  struct mapped_header *header = map_file(4);
  // expected-remark@+1 {{mapped_entry[all]: it shares memory with mapped_header, and it lies in}}
  return ((struct mapped_entry *)(header + 1))->value;
}

struct through_pointer {
  long a, b;
};
static void map_into(void **out) { *out = mmap(NULL, 64, PROT_READ, MAP_SHARED, 5, 0); }
long by_out_parameter(void) {
  struct through_pointer *mapped;
  // expected-remark@+1 {{through_pointer[all]: it lies in memory from mmap}}
  map_into((void **)&mapped);
  return mapped->b;
}

struct called_back {
  long a, b;
};
static void write_out(const void *data, size_t size) { write(2, data, size); }
void (*writer)(const void *, size_t) = write_out;
// expected-remark@+1 {{called_back[all]: its bytes pass through write}}
void call_back(struct called_back *value) { writer(value, sizeof *value); }

struct reached {
  long a, b;
};
struct handed {
  struct reached *next;
  long count;
};
void in_assembly(struct handed *handed);
long hand_over(struct handed *handed) {
  // expected-remark@+2 {{handed[all]?: it is handed to code that cannot be seen: in_assembly}}
  // expected-remark@+1 {{reached[all]?: code that cannot be seen may reach it from handed:}}
  in_assembly(handed);
  return handed->next->a;
}

struct equated {
  long a, b;
};
// expected-remark@+1 {{equated[size]: padding would be compared too by memcmp}}
int is_same(struct equated *a, struct equated *b) { return memcmp(a, b, sizeof *a) == 0; }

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
static int by_a(const void *left, const void *right) {
  return ((const struct cell *)left)->a > ((const struct cell *)right)->a;
}
static void pool_free(void *block, size_t size) { free(memset(block, 0xdd, size)); }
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
  return cells->a == tiles->a;
}
struct vector {
  char *items;
  size_t count;
};
static void push(struct vector *vector, const void *item, size_t size) {
  memcpy(vector->items + vector->count++ * size, item, size);
}
void add_cell(struct vector *vector, struct cell cell) { push(vector, &cell, sizeof cell); }

// The callers of a wrapper are told apart.
static void *allocate(size_t size) {
  size_t *block = malloc(size + sizeof(size_t));
  *block = size;
  return (char *)block + sizeof(size_t);
}
struct cell *greet_and_allocate(void) {
  char *text = strcpy(allocate(6), "hello");
  write(1, text, 5);
  return allocate(sizeof(struct cell));
}

// So are the users of a container.
struct entry_of_any {
  void *value;
};
void print_entry(struct entry_of_any *entry) { write(1, entry->value, strlen(entry->value)); }
void keep_text(struct entry_of_any *entry, char *text) { entry->value = text; }
struct tile *keep_tile(struct entry_of_any *entry, struct tile *tile) {
  entry->value = tile;
  return entry->value;
}
