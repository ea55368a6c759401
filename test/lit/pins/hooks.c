// RUN: %pins %s
// Memory that comes from calls through pointers.
#include <stdio.h>
#include <stdlib.h>

// Two blocks of one allocator have nothing in common.
static void *checked_malloc(size_t size) {
  void *block = malloc(size);
  if (!block)
    abort();
  return block;
}
void *(*allocate)(size_t) = malloc;
void check_allocations(void) { allocate = checked_malloc; }

struct page {
  struct page *next;
  long used, freed;
};
struct page *new_page(size_t room) {
  struct page *page = allocate(room);
  page->used = 0;
  return page;
}
char *read_text(FILE *file, size_t length) {
  char *text = allocate(length);
  fread(text, 1, length, file);
  return text;
}
void skip_text(FILE *file, size_t length) { fread(allocate(length), 1, length, file); }

// The block that is read into is still followed.
struct header {
  int magic, length;
};
int read_length(FILE *file, size_t length) {
  char *bytes = allocate(length);
  fread(bytes, 1, length, file);
  // expected-remark@+1 {{header[all]: its bytes pass through fread}}
  return ((struct header *)bytes)->length;
}

// These two calls return the same memory.
static char *cached;
static void *cached_block(void) { return cached; }
void *(*find_block)(void) = cached_block;
struct row {
  int key, value;
};
void load_block(FILE *file, size_t length) { fread(find_block(), 1, length, file); }
// expected-remark@+1 {{row[all]: its bytes pass through fread}}
int first_key(void) { return ((struct row *)find_block())->key; }

// So may these, since nothing shows what they run.
struct entry {
  int key, value;
};
void load_entries(void *(*find)(int, int), FILE *file, size_t length) {
  fread(find(0, 0), 1, length, file);
}
// expected-remark@+1 {{entry[all]: its bytes pass through fread}}
int first_entry(void *(*find)(int, int)) { return ((struct entry *)find(0, 0))->key; }
