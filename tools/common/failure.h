/* How a command ends. */
#ifndef CF_TOOLS_COMMON_FAILURE_H
#define CF_TOOLS_COMMON_FAILURE_H

enum cf_exit_status { CF_EXIT_DONE, CF_EXIT_GATE_FAILED, CF_EXIT_BAD_INPUT };

/* Prints one line, free of control characters, on standard error. Exits with CF_EXIT_BAD_INPUT. */
__attribute__((format(printf, 1, 2), noreturn)) void cf_fail(const char *format, ...);

#endif
