/* The facts (cachefrag_facts.h) that say what code does when it runs, so that two initialisers or
 * destructors can be shown to be independent.
 *
 * A routine is a function, or a stand-in for several, as for all the overriders of a method. A
 * sequence is the work that one constructor, destructor or initialiser list does member by member,
 * and a step is one member's part of it. A place is here a part of memory, not a source line.
 *
 * `: a(next()), b(next())` is a sequence of two steps, and each invokes the routine `next`. If that
 * routine writes a global, `a` must stay before `b`. */
#ifndef CACHEFRAG_ORDER_FACTS_H
#define CACHEFRAG_ORDER_FACTS_H

#include "cachefrag_facts.h"

#include <stdint.h>

/* Each comment lists the operands. A routine is named by two: cf_routine_kind and a number. */
enum cf_order_fact_kind {
  /* Routine, and cf_effects. Rows for the same routine add up. Code that has none is unseen. */
  CF_FACT_ROUTINE = CF_FACT_FIRST_OF_ORDER,
  CF_FACT_SEQUENCE, /* type, cf_sequence_kind */
  CF_FACT_OVERLAP,  /* of the last sequence: a place's bit number, the places that it may overlap */
  CF_FACT_STEP,     /* of the last sequence: member, whether it can reach the others, cf_effects */
  /* By the last routine or step: routine, cf_invocation_flag, the places that each argument refers
   * or points to. `this` comes first. */
  CF_FACT_INVOCATION,
};

enum cf_routine_kind {
  CF_ROUTINE_FUNCTION, /* its symbol */
  CF_ROUTINE_VIRTUAL,  /* a symbol: that function or any that overrides it */
  CF_ROUTINE_POINTER,  /* the hash of a type: any such function whose address is taken */
  CF_ROUTINE_RELEASE,  /* the hash of a type: destroying what such a shared_ptr or function holds */
  CF_ROUTINE_READ,     /* the hash of a global variable: reading it */
  CF_ROUTINE_WRITE,    /* likewise */
  CF_ROUTINE_KIND_COUNT
};

enum cf_sequence_kind {
  CF_SEQUENCE_CONSTRUCT,
  CF_SEQUENCE_LIST,
  CF_SEQUENCE_DESTROY,
  CF_SEQUENCE_DESTROY_BASES, /* one step for all of them, which names no member */
};

enum cf_invocation_flag {
  CF_INVOCATION_FORWARDS = 1 << 0, /* the arguments are the caller's own */
  CF_INVOCATION_RESULT = 1 << 1,   /* the result is an address */
};

/* The bits of a set of places in memory. What a routine allocates, and its local variables, are in
 * no set. An object includes the memory that it alone owns. */
enum cf_place_bit {
  CF_PLACE_ANYWHERE = 1 << 0, /* wherever a stored pointer may lead */
  CF_PLACE_RESULTS = 1 << 1,  /* stands for cf_effects::results */
  /* In a routine, this and the next bits are what the arguments refer or point to. In a step, this
   * is the object that is being built, and the next are the objects that the sequence names. */
  CF_PLACE_FIRST = 1 << 2,
};
enum { CF_MAX_PLACE_ARGUMENTS = 32 };

enum cf_effect_flag {
  CF_EFFECT_FAULTS = 1 << 0, /* on bad input: it follows a pointer, indexes or divides */
  CF_EFFECT_TRUSTS = 1 << 1, /* it hands its input to a library, or allocates by it */
  CF_EFFECT_THROWS = 1 << 2, /* for another reason than lack of memory */
  CF_EFFECT_ABORTS = 1 << 3,
  CF_EFFECT_SETS_ERRNO = 1 << 4,
  CF_EFFECT_READS_ERRNO = 1 << 5,
  CF_EFFECT_CHANGES_OUTSIDE = 1 << 6, /* files, threads, devices, or a library's hidden state */
  CF_EFFECT_READS_OUTSIDE = 1 << 7,
  CF_EFFECT_UNSEEN = 1 << 8, /* it runs code that has no facts */
};

struct cf_effects {
  uint64_t flags;
  uint64_t reads, writes; /* sets of places, like the next two */
  uint64_t results;       /* where the addresses that its calls return may lead */
  uint64_t returns;       /* where the address that it returns may lead */
};

/* Turns places of a callee into its caller's. Null `arguments` are the caller's own. */
static inline uint64_t cf_caller_places(uint64_t places, const struct cf_effects *callee,
                                        const uint64_t *arguments, uint64_t argument_count) {
  if (places & CF_PLACE_RESULTS)
    places = (places | callee->results) & ~(uint64_t)CF_PLACE_RESULTS;
  if (!arguments)
    return places;
  uint64_t found = places & CF_PLACE_ANYWHERE;
  for (uint64_t i = 0; i < argument_count && i < CF_MAX_PLACE_ARGUMENTS; i++)
    if (places & (uint64_t)CF_PLACE_FIRST << i)
      found |= arguments[i];
  return found;
}

/* Adds what a callee does to what its caller does. `flags` are cf_invocation_flag. */
static inline void cf_add_callee(struct cf_effects *caller, const struct cf_effects *callee,
                                 uint64_t flags, const uint64_t *arguments, uint64_t count) {
  caller->flags |= callee->flags;
  caller->reads |= cf_caller_places(callee->reads, callee, arguments, count);
  caller->writes |= cf_caller_places(callee->writes, callee, arguments, count);
  if (flags & CF_INVOCATION_FORWARDS)
    caller->returns |= cf_caller_places(callee->returns, callee, arguments, count);
  if (flags & CF_INVOCATION_RESULT)
    caller->results |= cf_caller_places(callee->returns, callee, arguments, count);
}

#endif
