#ifndef CF_SUPPORT_INFLATE_H
#define CF_SUPPORT_INFLATE_H

/* The input must be followed by this many readable bytes. */
enum { CF_INFLATE_SLACK_BYTES = 4 };

/* Decompresses a raw Deflate stream, and allocates nothing. Returns the count of bytes written, or
 * -1 if the stream is damaged or does not fit. */
int cf_inflate(char *out, int capacity_bytes, const char *in, int size_bytes);

#endif
