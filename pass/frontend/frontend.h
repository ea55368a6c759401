// The Clang half of the plugin. In goes a unit's syntax tree. Out come the same code with a mark at
// each use of a field, and the tables that say what each mark means (handoff.h):
//
//   p->x++     becomes, in effect    (__cachefrag_mark(3), p)->x++
//   run 3      in the tables         a load and a store of field `x` of struct `point`, at line 12
//
// Here every marked expression is a run of its own. pass/ir joins them into longer ones.
//
//   action.cpp        where Clang calls in: has each function marked, then hands the tables over
//   use_marker.h      decides whether an expression loads a field, stores it or lets it escape
//   library_calls.h   the same for the arguments of memcpy, atomics and their like
//   allocations.h     finds where objects of a struct are allocated
//   mark_builder.h    puts the marks into the tree, and takes them out again
//   catalogue.h       numbers the structs and the runs, and writes the tables
//   ignore_list.h     what the user leaves out
//
// The tables also carry the facts of pass/pins, and two things that the report warns of: what
// `cachefrag apply` could not edit (edit_limits.h), and what a library exports (exports.h).
//
// Clang finds the plugin through action.cpp, so there is nothing to declare here.
