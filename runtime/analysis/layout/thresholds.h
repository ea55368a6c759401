/* The numbers that decide what lies inside what, and how bad an order is that breaks a pin, each
 * with its reason. */
#ifndef CF_ANALYSIS_LAYOUT_THRESHOLDS_H
#define CF_ANALYSIS_LAYOUT_THRESHOLDS_H

enum {
  /* A larger array of bytes is a pool or a buffer, not the storage of one embedded object. */
  MAX_STORAGE_BYTES = 256,
  /* An embedded struct up to this size nearly always lies on one line, so its order is no matter.
   */
  MAX_SMALL_BYTES = 16,
  /* Programs cast to a large union what they allocated as one of its smaller alternatives, so a
   * larger one says nothing of where the object ends. */
  MAX_UNION_BYTES = 32,
  /* More rows than anyone reads. It bounds the time that unions within unions take. */
  MAX_UNION_FIELDS = 256,
  /* What a violated constraint counts as where it has no size of its own: one misplaced pointer. */
  VIOLATION_BYTES = 8,
  /* Closing holes takes time with the square of the groups, so a struct with more keeps its own. */
  MAX_PACKED_GROUPS = 512,
  /* Bounds the time spent on what embeds a struct. One that lies in more keeps its size. */
  MAX_HOLDERS = 128,
};

#endif
