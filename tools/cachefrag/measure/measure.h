/* What `compare` and `tune` share. A shell command goes in; how it ended, what it printed and what
 * it cost come out.
 *
 *   run.h              runs a command, and reads its output
 *   supervisor.h       the process in between, which measures it and ends all that it started
 *   joint_memory.h     the memory that those processes hold together
 *   counters.h         the processor's counters
 *   status.h           the time limit, Ctrl-C, and the line that shows progress
 *   timing_options.h   the options of both commands
 *   figures.h          a gain in words, and in JSON
 *
 * Include the one that you need; this header declares nothing. */
