// A C++20 coroutine that is dropped half-way counts what it did, also when LTO splits it late.
// RUN: %expect %s %t
// RUN: %expect %s %t --levels=2 --flags=-flto=thin
// flags: -std=c++20
// expect: field Job.before stores=6
// expect: field Job.after stores=5
#include "case.h"
#include <coroutine>

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

struct Job {
  long before, after;
} job;

static Task work() {
  for (long turn = 0; turn < 100; turn++) {
    job.before = turn;
    co_await std::suspend_always();
    job.after = turn;
  }
}

int main() {
  Task task = work();
  REPEAT(5, &job, task.handle.resume());
  task.handle.destroy();
}
