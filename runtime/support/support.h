/* What the other folders would take from the C library, if that did not call malloc. The report
 * runs inside the user's program, whose heap must stay as it is. So all memory comes from an arena,
 * which gets it from the kernel and frees it all at once. Nothing here knows about structs.
 *
 *   arena.h          memory                      numbers.h        sums, hashes, LEB128
 *   map.h            a hash map                  resample.h       a few items that stand for many
 *   sort.h           a stable sort               option_values.h  values that options share
 *   bisect.h         binary search               printable.h      names that are safe to print
 *   text.h           text that grows             isolated.h       work in a copy of the process
 *   shell.h          words for a shell           inflate.h        decompression
 *
 * Include the one that you need; this header declares nothing. */
