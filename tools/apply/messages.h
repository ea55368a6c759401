// What `cachefrag apply` says on standard error.
#ifndef CF_APPLY_MESSAGES_H
#define CF_APPLY_MESSAGES_H

#include "plan/draft.h"

namespace cachefrag {

class Messages {
public:
  explicit Messages(cf_arena &arena) : arena(arena) {}

  void say(const std::string &text) const { print("cachefrag: ", text); }
  // What became of one struct.
  void tell(const Target &target, const Draft &draft) const;
  void tellOfUnparsedCode(ArrayRef<Target> targets) const;
  // These would still compile, and then mean something else. So they are to come last.
  void tellOfEditsByHand(ArrayRef<Target> targets) const;

private:
  void print(const char *start, const std::string &text) const;

  cf_arena &arena;
};

} // namespace cachefrag

#endif
