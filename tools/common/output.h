/* Output that is whole or absent: a file is written beside its place and renamed into it. Every
 * error ends the command. */
#ifndef CF_TOOLS_OUTPUT_H
#define CF_TOOLS_OUTPUT_H

#include <stdio.h>

/* One at a time. A null path is standard output; devices and pipes are written directly. */
FILE *cf_open_output(const char *path);
void cf_close_output(FILE *file);

/* Opens, writes and closes. */
void cf_write_output(const char *path, const char *bytes, size_t size_bytes);

#endif
