// What the frontend leaves in the IR for the LLVM passes. It all travels inside the module, because
// under -save-temps the two halves of the plugin run in different processes.
//
// frontend/ leaves three things, and ir/intake takes them: a mark at each use of a field, for
// counting; an annotation on each field's address, for sampling; and the unit's tables
// (unit_tables.h), which say what the numbers in both mean.
#ifndef CF_PASS_HANDOFF_H
#define CF_PASS_HANDOFF_H

#include "llvm/ADT/StringRef.h"

namespace cachefrag::handoff {

// `int mark(unsigned run)`: the uses of that entry of the frontend's run table happen here.
constexpr llvm::StringLiteral MarkFunction = "__cachefrag_mark";
constexpr llvm::StringLiteral MangledMarkFunction = "_Z16__cachefrag_markj";

// In place of a run: the enclosing function is to be left alone.
constexpr uint32_t IgnoredFunction = UINT32_MAX;

// Annotates a local variable, and is followed by a run: the same as a mark at its declaration.
constexpr llvm::StringLiteral MarkAnnotation = "cachefrag.mark ";

// Annotates a field, and is followed by its struct's index, a space and its offset in bytes.
constexpr llvm::StringLiteral FieldAnnotation = "cachefrag.field ";

// `allocation(site, address, constant, count)`: that entry of the frontend's site table has just
// allocated objects. Their bytes are the constant times the `count` values that were passed to
// `factor(site, value)` before. A row of that table has the struct, the bytes of one element, the
// place, the allocator's name as its variable, and flags of cf_allocation_flag.
constexpr llvm::StringLiteral AllocationMarkFunction = "__cachefrag_allocation_mark";
constexpr llvm::StringLiteral FactorMarkFunction = "__cachefrag_factor_mark";

// The tables travel as a comment in the module's assembly: TablesBegin, a character for the mode,
// one for the route, the tables in base64, and TablesEnd. The place table begins with one entry for
// each source, which gives the name that reports use for it.
constexpr llvm::StringLiteral TablesBegin = "/* cachefrag.tables ";
constexpr char SamplingMode = 's';
constexpr char CountingMode = 'c';
constexpr char StraightRoute = '!'; // to machine code: no later optimiser, as under LTO, sees it
constexpr char OtherRoute = '?';
constexpr llvm::StringLiteral TablesEnd = " */\n";

} // namespace cachefrag::handoff

#endif
