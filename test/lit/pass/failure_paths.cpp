// Code that leads straight to abort or an exception has no tracing body, and is still counted.
// RUN: %cxx -O1 -S -emit-llvm %s -o - | FileCheck %s

struct account {
  long balance, failures;
  account *next;
};
struct note {
  account *owner;
  ~note() { owner->failures++; }
};

extern "C" {
[[noreturn]] void fail();
[[noreturn]] void leave();
void work();

// CHECK-LABEL: define {{.*}} @withdraw(
// CHECK: call {{.*}} @cachefrag.counters
// CHECK: call void @fail(
// CHECK-NOT: call void @fail(
void withdraw(account *from) {
  if (from->balance <= 0) {
    work();
    from->failures++;
    fail();
  }
  from->balance--;
}

// CHECK-LABEL: define {{.*}} @guarded(
// CHECK: landingpad
// CHECK-NOT: landingpad
void guarded(account *owner) {
  const note attempt{owner};
  work();
}

// A loop before such a call is traced.
// CHECK-LABEL: define {{.*}} @close_all(
// CHECK: call {{.*}} @cachefrag.{{(count_and_)?}}trace
void close_all(account *first, bool is_last) {
  if (is_last) {
    for (; first; first = first->next)
      first->balance = 0;
    leave();
  }
}

// So is a function that never returns.
// CHECK-LABEL: define {{.*}} @close_one(
// CHECK: call {{.*}} @cachefrag.{{(count_and_)?}}trace
// CHECK: {{^}}}
void close_one(account *only) {
  only->balance = 0;
  leave();
}
}
