/* How a struct's objects are spaced in memory, which tells what a smaller size would do. */
#ifndef CF_ANALYSIS_TRACE_STRIDE_H
#define CF_ANALYSIS_TRACE_STRIDE_H

#include "analysis/trace/trace.h"

/* Of glibc's malloc: what its blocks are aligned to, and the least distance between two. */
#define CF_MALLOC_ALIGN_BYTES 16U
#define CF_MALLOC_MIN_STRIDE_BYTES 32U

/* How far apart malloc puts blocks of this size that are allocated one after another. */
uint32_t cf_malloc_stride(uint64_t size_bytes);

/* How far apart a struct's objects lie, if nearly all are elements of arrays or are allocated one
 * after another; else 0. */
uint32_t cf_regular_stride(const struct cf_trace *trace, uint32_t struct_index);

/* The stride that such objects would have at another size. */
uint32_t cf_resized_stride(const struct cf_struct *record, uint32_t stride_bytes,
                           uint64_t size_bytes);

#endif
