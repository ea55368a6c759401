#include "pins/order/order.h"

#include "pins/order/routines.h"
#include "pins/program/pin_set.h"
#include "support/text.h"

#include <string.h>

/* Comparing every pair of steps takes quadratic time, so past MAX_STEPS all keep their order. */
enum { WORD_BITS = 64, MAX_STEPS = 256 };

/* What a step does, as it is compared with others. */
struct conduct {
  uint64_t flags, reads, writes, globals_read, globals_written;
  uint64_t may_read, may_write; /* with all that overlaps them */
};

struct step {
  uint32_t member;
  bool reaches_members;
  const struct cf_routine *routine;
  struct cf_cause cause;
  struct conduct conduct;
  uint64_t follows[MAX_STEPS / WORD_BITS]; /* the steps that pins already keep before it */
};

struct sequence {
  const struct cf_type *type;
  uint64_t kind; /* cf_sequence_kind */
  uint64_t overlaps[WORD_BITS];
  struct step *steps;
  uint32_t step_count;
  struct sequence *next;
};

static uint64_t with_overlaps(const struct sequence *sequence, uint64_t places) {
  uint64_t found = places;
  for (; places; places &= places - 1)
    found |= sequence->overlaps[__builtin_ctzll(places)];
  return found;
}

static struct conduct conduct_of(const struct sequence *sequence, const struct cf_routine *routine,
                                 bool suspects_unseen) {
  const struct cf_effects *effects = &routine->effects;
  struct conduct conduct = {.flags = effects->flags,
                            .reads = cf_caller_places(effects->reads, effects, NULL, 0),
                            .writes = cf_caller_places(effects->writes, effects, NULL, 0),
                            .globals_read = routine->globals_read,
                            .globals_written = routine->globals_written};
  if (suspects_unseen && effects->flags & CF_EFFECT_UNSEEN) {
    conduct.flags = conduct.globals_written = UINT64_MAX;
    conduct.writes |= CF_PLACE_ANYWHERE;
  }
  conduct.may_read = with_overlaps(sequence, conduct.reads);
  conduct.may_write = with_overlaps(sequence, conduct.writes);
  return conduct;
}

static bool disturbs(const struct conduct *writer, const struct conduct *other) {
  return writer->may_write & (other->reads | other->writes) ||
         writer->globals_written & (other->globals_read | other->globals_written) ||
         (writer->flags & (CF_EFFECT_SETS_ERRNO | CF_EFFECT_CHANGES_OUTSIDE) &&
          other->flags & CF_EFFECT_READS_ERRNO) ||
         (writer->flags & CF_EFFECT_CHANGES_OUTSIDE &&
          other->flags & (CF_EFFECT_CHANGES_OUTSIDE | CF_EFFECT_READS_OUTSIDE));
}

/* Whether `check` may throw or abort, so that their order decides if the other's lasting change is
 * made. */
static bool cuts_off(const struct conduct *check, const struct conduct *other) {
  if (other->flags & CF_EFFECT_CHANGES_OUTSIDE)
    return check->flags & (CF_EFFECT_THROWS | CF_EFFECT_ABORTS);
  return check->flags & CF_EFFECT_THROWS &&
         (other->globals_written || other->may_write & CF_PLACE_ANYWHERE);
}

/* Whether `check` may be what keeps bad input from the later step. A program that aborts is lost
 * either way, so an abort counts only with an input in common. */
static bool guards(const struct conduct *check, const struct conduct *later) {
  bool shares_input = check->may_read & later->reads || check->globals_read & later->globals_read;
  if (check->flags & CF_EFFECT_THROWS)
    return later->flags & CF_EFFECT_FAULTS || (shares_input && later->flags & CF_EFFECT_TRUSTS);
  return check->flags & CF_EFFECT_ABORTS && shares_input && later->flags & CF_EFFECT_FAULTS;
}

/* Why the two must keep their order, or null. */
static const char *dependence(const struct sequence *sequence, const struct step *earlier,
                              const struct step *later) {
  const struct conduct *first = &earlier->conduct;
  const struct conduct *second = &later->conduct;
  const uint64_t object = CF_PLACE_ANYWHERE | CF_PLACE_FIRST;
  bool uses_earlier = later->reaches_members && (second->reads | second->writes) & object;
  bool interfere = disturbs(first, second) || disturbs(second, first);
  if (sequence->kind == CF_SEQUENCE_DESTROY) {
    if (interfere)
      return "their destructors have side effects whose order may show";
    return uses_earlier ? "the second's destructor may use the first" : NULL;
  }
  if (interfere)
    return "their initialisers have side effects whose order may show";
  if (uses_earlier || (earlier->reaches_members && first->writes & object))
    return "an initialiser may use the other member through the object's address";
  if (guards(first, second) || cuts_off(first, second) || cuts_off(second, first))
    return "one initialiser may throw or abort, and so keep the other from running";
  return NULL;
}

static void pin_pair(struct cf_program *program, const struct sequence *sequence,
                     const struct step *earlier, const struct step *later, const char *reason) {
  struct cf_cause cause = later->cause;
  cause.reason = reason;
  cf_add_pin(program, sequence->type, CF_PIN_ORDER, earlier->member, later->member, cause);
}

static void doubt_pair(struct cf_program *program, const struct sequence *sequence,
                       const struct step *earlier, const struct step *later) {
  const struct step *unseen = later->conduct.flags & CF_EFFECT_UNSEEN ? later : earlier;
  const char *name = unseen->routine->unseen_name;
  struct cf_cause cause = unseen->cause;
  cause.is_doubt = true;
  cause.reason =
      cf_format(program->arena, "%s runs %s%s cannot be seen",
                sequence->kind == CF_SEQUENCE_DESTROY ? "a destructor" : "an initialiser",
                name ? name : "code", name ? ", which" : " that");
  cf_add_pin(program, sequence->type, CF_PIN_ORDER, earlier->member, later->member, cause);
}

/* Nearest first, so that an order which follows from others needs no pin of its own. */
static void order_step(struct cf_program *program, const struct sequence *sequence, uint32_t index,
                       bool suspects_unseen) {
  struct step *later = &sequence->steps[index];
  later->conduct = conduct_of(sequence, later->routine, suspects_unseen);
  for (uint32_t i = index; i-- > 0;) {
    const struct step *earlier = &sequence->steps[i];
    uint64_t bit = UINT64_C(1) << i % WORD_BITS;
    if (!(later->follows[i / WORD_BITS] & bit)) {
      const char *reason = dependence(sequence, earlier, later);
      if (!reason || earlier->member == later->member)
        continue;
      if (suspects_unseen)
        doubt_pair(program, sequence, earlier, later);
      else
        pin_pair(program, sequence, earlier, later, reason);
    }
    later->follows[i / WORD_BITS] |= bit;
    for (uint32_t word = 0; word < MAX_STEPS / WORD_BITS; word++)
      later->follows[word] |= earlier->follows[word];
  }
}

static void order_steps(struct cf_program *program, const struct sequence *sequence) {
  if (sequence->step_count > MAX_STEPS) {
    for (uint32_t i = 1; i < sequence->step_count; i++)
      pin_pair(program, sequence, &sequence->steps[i - 1], &sequence->steps[i],
               "too many members have side effects to tell which are independent");
    return;
  }
  /* The certain pins come first, so that none is left out because doubts imply it. */
  for (int suspects_unseen = 0; suspects_unseen <= 1; suspects_unseen++)
    for (uint32_t i = 0; i < sequence->step_count; i++)
      order_step(program, sequence, i, suspects_unseen);
}

/* Puts the unit's sequences at `end`, and returns the new end of that list. */
static struct sequence **read_rows(struct cf_routines *routines, const struct cf_program_unit *unit,
                                   struct sequence **end) {
  struct cf_arena *arena = routines->program->arena;
  struct cf_fact_reader reader = {.rest = unit->facts};
  struct sequence *sequence = NULL;
  struct cf_routine *caller = NULL;
  for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));) {
    const uint64_t *operands = fact->operands;
    if (fact->kind == CF_FACT_ROUTINE) {
      caller = cf_add_routine(routines, unit, operands);
    } else if (fact->kind == CF_FACT_INVOCATION && caller) {
      cf_add_invocation(routines, unit, caller, fact);
    } else if (fact->kind == CF_FACT_SEQUENCE) {
      sequence = *end = CF_NEW(arena, struct sequence, 1);
      sequence->type = cf_unit_type(unit, operands[0]);
      sequence->kind = operands[1];
      end = &sequence->next;
    } else if (fact->kind == CF_FACT_OVERLAP && sequence) {
      sequence->overlaps[operands[0] % WORD_BITS] |= operands[1];
    } else if (fact->kind == CF_FACT_STEP && sequence) {
      caller = cf_add_step(routines, operands + 2);
      CF_APPEND(arena, sequence->steps, sequence->step_count,
                (struct step){.member = (uint32_t)operands[0],
                              .reaches_members = operands[1],
                              .routine = caller,
                              .cause = cf_cause_at(unit, fact, "")});
    }
  }
  return end;
}

static const struct sequence *solve_sequences(struct cf_program *program) {
  struct cf_routines routines = {.program = program};
  struct sequence *sequences = NULL;
  struct sequence **end = &sequences;
  for (uint32_t i = 0; i < program->unit_count; i++)
    end = read_rows(&routines, &program->units[i], end);
  cf_solve_routines(&routines);
  return sequences;
}

void cf_add_order_pins(struct cf_program *program) {
  for (const struct sequence *sequence = solve_sequences(program); sequence;
       sequence = sequence->next)
    if (sequence->type)
      order_steps(program, sequence);
}

struct cf_effects cf_effects_of_base_destructors(struct cf_program *program, const char *name) {
  struct cf_effects effects = {0};
  for (const struct sequence *sequence = solve_sequences(program); sequence;
       sequence = sequence->next)
    if (sequence->kind == CF_SEQUENCE_DESTROY_BASES && sequence->type && sequence->step_count &&
        strcmp(sequence->type->name, name) == 0)
      cf_add_callee(&effects, &sequence->steps->routine->effects, 0, NULL, 0);
  return effects;
}
