// RUN: %pins %s
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct host {
  int version, flags;
};
struct untyped {
  int a, b;
};
struct assigned {
  int a, b;
};
struct exported {
  int a, b;
};
struct handle;
int load(void *library, struct host *host, struct untyped *untyped, struct assigned *assigned,
         struct handle *handle) {
  // expected-remark@+1 {{host[all]?: it is handed to code that cannot be seen: a function whose}}
  ((void (*)(struct host *))dlsym(library, "start"))(host);
  ((void (*)(struct handle *))dlsym(library, "open"))(handle);
  // expected-remark@+1 {{untyped[all]?: its bytes reach code that cannot be seen: a function}}
  ((void (*)(void *, int))dlsym(library, "run"))(untyped, 1);
  void (*stop)(struct assigned *);
  // expected-remark@+1 {{assigned[all]?: it is handed to code that cannot be seen}}
  *(void **)&stop = dlsym(library, "stop");
  stop(assigned);
  // expected-remark@+1 {{exported[all]?: its bytes reach code that cannot be seen: dlsym}}
  struct exported *table = dlsym(library, "table");
  return host->flags + untyped->a + assigned->a + table->a;
}

// A function of the program's own may be kept as data.
struct event {
  int kind, code;
};
static int on_event(struct event *event) { return event->code; }
static void *handler = (void *)on_event;
int dispatch(struct event *event) { return ((int (*)(struct event *))handler)(event); }

struct glyph {
  int width, height;
};
struct blob {
  int size, kind;
};
struct setting {
  int key, value;
};
extern const struct glyph glyphs[];
extern const char blob_start[];
extern struct setting settings[4];
int look_up(int i) {
  // expected-remark@+1 {{glyph[all]?: it is handed to code that cannot be seen: the definition of}}
  int width = glyphs[i].width;
  // expected-remark@+1 {{blob[all]?: its bytes reach code that cannot be seen: the definition of}}
  return width + ((const struct blob *)blob_start)->size + settings[i].value;
}
struct setting settings[4];

struct payload {
  int a, b;
};
struct request {
  void *data;
  long size;
};
void submit(struct request *request);
void send_payload(struct payload *payload) {
  // expected-remark@+1 {{payload[all]?: its bytes reach code that cannot be seen: submit}}
  struct request request = {payload, sizeof *payload};
  payload->a = 1;
  // expected-remark@+1 {{request[all]?: it is handed to code that cannot be seen: submit}}
  submit(&request);
}

struct credentials {
  int process, user, group;
};
int sender(struct cmsghdr *message) {
  // expected-remark@+1 {{credentials[all]?: its bytes reach code that cannot be seen: __cmsg_data}}
  return ((struct credentials *)CMSG_DATA(message))->user;
}

// A hook may return the same buffer twice, even if another function of its type is an allocator.
void *(*allocate)(unsigned long) = malloc;
struct row {
  int key, value;
};
int first_key(void *(*page)(unsigned long), unsigned long length) {
  read(0, page(0), length);
  // expected-remark@+1 {{row[all]: its bytes pass through read}}
  return ((struct row *)page(0))->key;
}
