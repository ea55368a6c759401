/* What the plugin records about one unit, so that pins can be worked out for the whole program.
 * Facts say what the code does, such as "this value is passed to that function", and draw no
 * conclusions: those need the other units. pass/pins writes them and runtime/pins reads them.
 *
 * They are a sequence of rows in the table CF_TABLE_FACTS. A row is its kind, a count, and that
 * many operands, all as unsigned LEB128 numbers. Missing operands are 0, and a reader skips kinds
 * that it does not know, so both can grow. Saved profiles hold these numbers: only append.
 *
 * Strings, symbols and types are numbered from 1 in the order of their rows, which come before
 * their first use. 0 means none.
 *
 * A slot is a field or a global, which all code shares, unlike a function's own variables. A view
 * is a conversion to a pointer to some struct. pass/pins/flows/flows.h has an example of rows. */
#ifndef CACHEFRAG_FACTS_H
#define CACHEFRAG_FACTS_H

/* Each comment lists the operands. */
/* NOLINTNEXTLINE(cert-int09-c,readability-enum-initial-value): each group has room to grow. */
enum cf_fact_kind {
  CF_FACT_STRING = 1, /* in place of operands, `count` raw bytes */
  CF_FACT_PLACE,      /* line, file (a string; 0 keeps the last): where the next rows stand */
  CF_FACT_SYMBOL,     /* key (0 if only this unit can name it), cf_symbol_flag, name */
  CF_FACT_TYPE,       /* name, cf_type_flag, size in bytes, id as in cf_abi_struct */
  /* Of the last type, as in cf_abi_member: cf_value_kind, offset in bits, size in bits, hash of the
   * declared type, hash of the name, type if it is a struct or an array of them, an array's
   * element size in bits, 1 for a base whose tail padding may hold other members. A pointer to a
   * struct has the hash of that struct's name. */
  CF_FACT_MEMBER,
  /* What a declaration demands by itself: type, reason, cf_pin_kind, first and last member,
   * cf_declared_pin_flag. */
  CF_FACT_PIN,

  /* Where addresses, sizes and offsets go. A node is a variable, a field, or a value in between,
   * numbered from 1 within the unit. */
  /* Node, key (0 if only this unit can name it), cf_slot_flag, and for an untyped pointer in a
   * struct, that type. */
  CF_FACT_SLOT = 16,
  /* Symbol, first node, count of parameters, cf_function_flag. The nodes are the result, the
   * parameters, and the variadic arguments. The rows up to the next such row are its body. */
  CF_FACT_FUNCTION,
  CF_FACT_FLOW,    /* from, to, cf_flow_kind, and the operands that the kind names */
  CF_FACT_CALL,    /* symbol, node of the result, nodes of the arguments */
  CF_FACT_HANDED,  /* symbol, type, cf_handed_flag: the function takes one, or returns one */
  CF_FACT_ADDRESS, /* node, type, cf_address_flag, constant passed with it in bytes */
  /* Node, type, the member's offset and size, the start and end of the run of like members around
   * it, and the size that is passed with it, all in bytes; cf_address_flag. */
  CF_FACT_MEMBER_ADDRESS,
  CF_FACT_VIEW,   /* node, type, cf_address_flag: the node is converted to a pointer to the type */
  CF_FACT_SIZE,   /* node, type */
  CF_FACT_OFFSET, /* node, type, member */
  /* Node, cf_use_of_bytes, name of the user, node of the length, constant length in bytes,
   * cf_bytes_flag, hash of the scalar's type, constant bound of the loop around it. */
  CF_FACT_BYTES,
  CF_FACT_OVERLAY, /* two types, and how many bytes into the second the first starts */
  CF_FACT_BEFORE,  /* type, bytes: the program reaches that far before an object's start */
  CF_FACT_UNION,   /* type, member that the unit uses */

  /* What evaluating and destroying do; runtime/pins/order has the kinds from here on. */
  CF_FACT_FIRST_OF_ORDER = 48
};

enum cf_symbol_flag {
  CF_SYMBOL_DEFINED = 1 << 0,     /* here; or it is pure virtual, and so only ever its overriders */
  CF_SYMBOL_ALLOCATES = 1 << 1,   /* its declaration promises fresh memory */
  CF_SYMBOL_LISTS_TYPES = 1 << 2, /* its definition has a CF_FACT_HANDED for each of its structs */
};

/* C links by name alone, so a caller and a definition may mean different structs. */
enum cf_handed_flag {
  CF_HANDED_AS_DECLARED = 1 << 0, /* by a caller's declaration of a C function */
  CF_HANDED_AS_DEFINED = 1 << 1,  /* by its definition */
  CF_HANDED_COMPLETE = 1 << 2,    /* the unit knows the struct's fields */
};

enum cf_type_flag {
  CF_TYPE_NAME_ONLY = 1 << 0, /* other rows describe it: by its id if it has one, else by name */
  CF_TYPE_UNION = 1 << 1,
  CF_TYPE_SYSTEM = 1 << 2,
};

enum cf_value_kind { CF_VALUE_INTEGER, CF_VALUE_FLOATING, CF_VALUE_POINTER, CF_VALUE_STRUCT };

/* The hashes in rows are the low bits of cf_hash_text, under this mask. */
#define CF_FACT_HASH_MASK 0xfffffffU

enum cf_declared_pin_flag {
  CF_DECLARED_DOUBT = 1 << 0,
  CF_DECLARED_WHOLE = 1 << 1, /* every byte keeps its meaning, in embedded structs too */
};

/* The reason of the pins that CACHEFRAG_PINNED makes, which nothing lifts. */
#define CF_PINNED_BY_HAND "pinned in the source"

enum cf_slot_flag {
  CF_SLOT_BYTES = 1 << 0,  /* declared as bytes or a pointer to them */
  CF_SLOT_SHARED = 1 << 1, /* by unrelated users, as a parameter of all functions of one type is */
  CF_SLOT_TYPED = 1 << 2,  /* declared as a pointer to a struct */
};

enum cf_function_flag {
  CF_FUNCTION_REPEATED = 1 << 0, /* other units may have the same body, as with `inline` */
  CF_FUNCTION_OVERRIDE = 1 << 1, /* the last body also serves calls of this symbol */
  CF_FUNCTION_INDIRECT = 1 << 2, /* it may have callers that no CF_FACT_CALL shows */
};

enum cf_flow_kind {
  CF_FLOW_SAME,   /* 1 if something is added or taken away */
  CF_FLOW_ERASE,  /* from a pointer to a struct; CF_FACT_ADDRESS gives the struct's own address */
  CF_FLOW_NUMBER, /* arithmetic that no address survives, such as a product; the same operand */
  CF_FLOW_SHIFT,  /* plus a constant: its bytes, 1 if negative, an element's if no sizeof */
  /* Plus a variable: its node, the bytes of an element and of a fixed step, and 1 if that node's
   * value may lead backwards. */
  CF_FLOW_MOVE,
  CF_FLOW_BYTES,   /* converted to a pointer to bytes */
  CF_FLOW_POINT,   /* `to` is the address of the variable `from` */
  CF_FLOW_LOAD,    /* to = *from */
  CF_FLOW_STORE,   /* *to = from */
  CF_FLOW_CONTENT, /* the bytes at one are copied to, or compared with, those at the other */
  CF_FLOW_KIND_COUNT
};

enum cf_address_flag {
  CF_ADDRESS_INDIRECT = 1 << 0,      /* of a pointer to the type, not of the type itself */
  CF_ADDRESS_PAST = 1 << 1,          /* just past the object, as in `header + 1` and `(T *)p - 1` */
  CF_ADDRESS_RENEWED = 1 << 2,       /* the function overwrites all of an object of the type */
  CF_ADDRESS_FRESH = 1 << 3,         /* the result of a call that is given the type's size */
  CF_ADDRESS_HOLDER = 1 << 4,        /* of an array of bytes inside an object of the type */
  CF_ADDRESS_WITH_VARIABLE = 1 << 5, /* it is passed with a number that may be a length */
};

enum cf_use_of_bytes {
  CF_BYTES_READ,     /* as one scalar, whose size is the constant length */
  CF_BYTES_WRITTEN,  /* likewise */
  CF_BYTES_TEXT,     /* as a string */
  CF_BYTES_MOVED,    /* filled, or copied to where CF_FLOW_CONTENT says */
  CF_BYTES_EQUATED,  /* compared for equality */
  CF_BYTES_EXAMINED, /* their order shows, as in a hash */
  CF_BYTES_EXTERNAL, /* they leave the process, or come from outside it */
  CF_BYTES_MAPPED,   /* the node is the start of a mapped file, or of other outside data */
  CF_BYTES_UNSEEN,   /* by code that has no facts */
  CF_BYTES_FREED,
  CF_BYTES_PRINTED,  /* the node is a number that is printed */
  CF_BYTES_ERASED,   /* the node is a pointer to bytes that becomes a `void *` */
  CF_BYTES_COUNTED,  /* the node is a number of bytes, or a bound */
  CF_BYTES_ARGUMENT, /* the node is a parameter that is declared as a pointer to bytes */
  CF_BYTES_USE_COUNT
};

enum cf_bytes_flag {
  CF_BYTES_LITERAL = 1 << 0,   /* the constant length is written as a number, not with sizeof */
  CF_BYTES_POINTER = 1 << 1,   /* the scalar is a pointer */
  CF_BYTES_RENEWED = 1 << 2,   /* the function overwrites all of a struct */
  CF_BYTES_OF_ARRAY = 1 << 3,  /* the scalar may be one of many */
  CF_BYTES_OF_RANGE = 1 << 4,  /* a second pointer gives the end */
  CF_BYTES_ALLOCATED = 1 << 5, /* the number is the size of an allocation */
  CF_BYTES_TESTED = 1 << 6,    /* the number is only compared with zero */
  CF_BYTES_FLOATING = 1 << 7,  /* the scalar is a floating-point number */
};

#endif
