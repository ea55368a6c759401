/* The memory that several processes hold at once. The kernel keeps a peak only for each process, so
 * that of a server with its workers, or of a pipeline, has to be sampled. */
#ifndef CF_MEASURE_JOINT_MEMORY_H
#define CF_MEASURE_JOINT_MEMORY_H

#include <sys/types.h>

/* What the descendants of a process hold now, apart from mapped files. A page that they share
 * counts once. It is 0 where one of them holds nearly all, since that one's own peak is exact. */
double cf_joint_memory_bytes(pid_t ancestor);

#endif
