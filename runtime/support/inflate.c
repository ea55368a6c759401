/* stb's decoder is one header, so it is compiled in under private names, for any processor. A call
 * of zlib could reach the host's own copy, or find none. */
#include "support/inflate.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_ZLIB
#define STBI_SUPPORT_ZLIB
#define STBI_NO_FAILURE_STRINGS
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_ASSERT(condition) ((void)0)
#define STBI_MALLOC(size) ((void)(size), NULL)
#define STBI_REALLOC(block, size) ((void)(block), (void)(size), NULL)
#define STBI_FREE(block) ((void)(block))
#include <stb/stb_image.h>

int cf_inflate(char *out, int capacity_bytes, const char *in, int size_bytes) {
  return stbi_zlib_decode_noheader_buffer(out, capacity_bytes, in,
                                          size_bytes + CF_INFLATE_SLACK_BYTES);
}
