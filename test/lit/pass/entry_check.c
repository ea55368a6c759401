// A function that counts in both of its bodies loads the thread's state once on entry, and branches
// on the countdown's own flags. Where it finds no counters, it goes to its tracing body.
// RUN: %cc -O2 -c %s -o %t.o && llvm-objdump -dr --disassemble-symbols=find %t.o | FileCheck %s

struct link {
  struct link *next;
  long key;
};
struct table {
  struct link **buckets;
  long mask;
};

// CHECK-LABEL: <find>:
// CHECK: __cachefrag_thread
// CHECK-NOT: {{__cachefrag_thread|sets}}
// CHECK: {{[[:space:]]js[[:space:]]+}}[[TRACING_BODY:0x[0-9a-f]+]]
// CHECK: jle [[TRACING_BODY]]
struct link *find(const struct table *table, long key) {
  struct link *link = table->buckets[key & table->mask];
  while (link->key != key)
    link = link->next;
  return link;
}
