/* Where the runtime prints: the log_path file, or standard error if it can still be trusted. */
#ifndef CF_COLLECT_SYSTEM_LOG_H
#define CF_COLLECT_SYSTEM_LOG_H

#include "collect/system/options.h"

#include <stdbool.h>
#include <stddef.h>

/* The options must last. */
void cf_log_start(const struct cf_options *options);
void cf_log_after_fork(void);

/* Never harms the host: text that has nowhere to go is dropped. */
void cf_log_write(const char *bytes, size_t size_bytes);

bool cf_log_is_terminal(void);

/* Writes what the host has buffered, in the order that exit would. It leaves out any stream that
 * another thread is using. */
void cf_log_flush_streams(void);

/* Prints the strings up to a null as one line. Safe in a signal handler and on a small stack. */
void cf_log_line(const char *const *parts);

#define CF_WARN(...) cf_log_line((const char *const[]){"warning: ", __VA_ARGS__, NULL})
#define CF_NOTE(...) cf_log_line((const char *const[]){__VA_ARGS__, NULL})

/* As strerror, which may allocate. */
const char *cf_error_text(int error);

#endif
