// Members that only the C++ library touches are hot, also across a call that may throw.
// RUN: %expect %s %t
// flags: -pthread
// expect: together session first last lock
// expect: saves session 0.667
// expect: together user first last name
// expect: saves user 0.667
#include "case.h"

#include <mutex>
#include <string>
#include <vector>

constexpr size_t Count = 4000;
constexpr long Visits = 200000;

struct alignas(64) session {
  long first = 0;
  char decoy[56] = {};
  std::mutex lock;
  char cold[24] = {};
  long last = 0;
};

struct alignas(64) user {
  long first = 0;
  char decoy[56] = {};
  std::string name = "name";
  char cold[32] = {};
  long last = 0;
};

// Through a pointer, so that the library's own copy runs at every optimisation level.
static int (std::string::*volatile compare)(const char *) const = &std::string::compare;

int main() {
  std::vector<session> sessions(Count);
  std::vector<user> users(Count);
  uint64_t seed = 1;
  long sum = 0;
  REPEAT(Visits, sessions.data(), {
    session &chosen = sessions[next_index(&seed, Count)];
    const std::lock_guard<std::mutex> guard(chosen.lock);
    sum += chosen.first + chosen.last;
  });
  REPEAT(Visits, users.data(), {
    const user &chosen = users[next_index(&seed, Count)];
    sum += chosen.first + chosen.last + ((chosen.name.*compare)("name") == 0);
  });
  printf("%ld\n", sum);
}
