/* Compares the layouts of two types, scalar by scalar. */
#ifndef CF_PINS_FLOW_COMMON_START_H
#define CF_PINS_FLOW_COMMON_START_H

#include "pins/program/program.h"

/* How alike two scalars at one offset must be. The surer it is that one type is used as the other,
 * the less is asked. */
enum cf_likeness { CF_SAME_SIZE, CF_SAME_KIND, CF_SAME_TYPE, CF_SAME_NAME };

/* The first scalar, union or array of them that ends after the offset; its size is 0 if none does.
 * Its own offset is from the type's start. */
struct cf_type_member cf_scalar_from(const struct cf_type *type, uint64_t offset_bits);

/* Where the start that they share ends. A field of one name and type in one place counts even
 * after a difference, unless the likeness is CF_SAME_NAME. */
uint64_t cf_common_start_bits(const struct cf_type *left, const struct cf_type *right,
                              enum cf_likeness likeness);

bool cf_holds_pointers(const struct cf_type *type);

#endif
