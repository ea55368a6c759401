// A straight run needs one counter, a count that follows from others none, and the pointer to the
// counters is loaded again only after a call that could come back on another thread.
// RUN: %cc -O2 -S -emit-llvm -fno-sanitize-cachefrag-sampling %s -o - | FileCheck %s \
// RUN:   --implicit-check-not='store volatile' --implicit-check-not='call {{.*}} @cachefrag.attach'

struct node {
  long a, b, c;
};
void unknown(void);

// CHECK-LABEL: define {{.*}} @straight(
// CHECK: call {{.*}} @cachefrag.attach
// CHECK: store volatile
long straight(struct node *node) { return node->a + node->b++ + node->c; }

// CHECK-LABEL: define {{.*}} @branches(
// CHECK: call {{.*}} @cachefrag.attach
// CHECK-COUNT-2: store volatile
void branches(struct node *node) {
  if (node->a)
    node->b = 1;
  else
    node->c /= 3;
  node->a = 0;
}

// CHECK-LABEL: define {{.*}} @across_call(
// CHECK: call {{.*}} @cachefrag.attach
// CHECK: store volatile
// CHECK: call void @unknown
// CHECK: call {{.*}} @cachefrag.attach
// CHECK: store volatile
void across_call(struct node *node) {
  node->a = 1;
  unknown();
  node->b = 1;
}

// The loop's own count is the sum of its cases', however many they are.
// CHECK-LABEL: define {{.*}} @dispatch(
// CHECK: call {{.*}} @cachefrag.attach
// CHECK-COUNT-21: store volatile
#define CASE(number)                                                                               \
  case number:                                                                                     \
    node->b = node->b * (number + 2) / (node->c + number);                                         \
    break;
#define FIVE_CASES(first)                                                                          \
  CASE(first) CASE(first + 1) CASE(first + 2) CASE(first + 3) CASE(first + 4)
void dispatch(struct node *node, const char *code) {
  for (;;)
    switch (code[node->a++]) {
      FIVE_CASES(0) FIVE_CASES(5) FIVE_CASES(10) FIVE_CASES(15) default : return;
    }
}

// CHECK-LABEL: define {{.*}} @no_fields(
// CHECK-NEXT: {{^ *}}%{{.*}} = load
// CHECK-NEXT: ret
long no_fields(const long *number) { return *number; }

// Behind many conditions, a call that fetches the pointer is smaller.
// CHECK-LABEL: define {{.*}} @seldom(
// CHECK: call void @unknown
// CHECK-NEXT: call {{.*}} @cachefrag.counters
// CHECK: store volatile
void seldom(struct node *node, long code) {
  if (__builtin_expect(code == 7, 0)) {
    unknown();
    node->a = 1;
  }
}
// CHECK-LABEL: define {{.*}} @cachefrag.counters(
// CHECK: call {{.*}} @cachefrag.attach
