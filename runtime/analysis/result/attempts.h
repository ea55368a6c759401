/* Why a change that was considered for a struct is not advised. */
#ifndef CF_ANALYSIS_RESULT_ATTEMPTS_H
#define CF_ANALYSIS_RESULT_ATTEMPTS_H

enum cf_obstacle {
  CF_OBSTACLE_NONE, /* it is advised, or was not considered */
  CF_OBSTACLE_PINNED,
  CF_OBSTACLE_HOLDER_PINNED, /* a struct that embeds it depends on its size */
  CF_OBSTACLE_THREADS,       /* the change could put what different threads write on one line */
  CF_OBSTACLE_NO_CENSUS,     /* nothing is known of its objects on the heap */
  CF_OBSTACLE_EMBEDDED,      /* its objects lie inside other objects */
  CF_OBSTACLE_IN_NODES,      /* or in the nodes of a standard container */
  CF_OBSTACLE_FEW_OBJECTS,
  CF_OBSTACLE_VARYING_SIZE,
  CF_OBSTACLE_NO_BETTER_ORDER,
  CF_OBSTACLE_NO_HOLES,
  CF_OBSTACLE_SAME_SIZE_CLASS,
  CF_OBSTACLE_NO_COLD_FIELDS,
  CF_OBSTACLE_NOT_ALLOCATED_ALONE,
  CF_OBSTACLE_OWN_ALIGNMENT, /* which a pool would not keep */
  CF_OBSTACLE_NOT_IN_ARRAYS,
  CF_OBSTACLE_SHORT_ARRAYS, /* they would stay as far apart as they are */
  CF_OBSTACLE_SIZE_FITS_NO_LINE,
  CF_OBSTACLE_POOL_LOCK,
  CF_OBSTACLE_USED_WITH_NEIGHBOURS,
  CF_OBSTACLE_OTHER_PHASES, /* its objects and other data take the same memory in turn */
  CF_OBSTACLE_SMALL_GAIN,
  CF_OBSTACLE_LOSS,
};

struct cf_attempt {
  enum cf_obstacle obstacle;
  double saved_share; /* after a small gain or a loss: of the struct's misses, in the replay */
};

#endif
