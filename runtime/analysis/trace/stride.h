/* How a struct's objects are spaced in memory, which tells what a smaller size would do. The census
 * says what the spacing would be, and the samples' steps whether the objects keep to it. Only a
 * profile without a census has its steps compared with both an array's and malloc's. */
#ifndef CF_ANALYSIS_TRACE_STRIDE_H
#define CF_ANALYSIS_TRACE_STRIDE_H

#include "analysis/trace/trace.h"

/* How far apart a struct's objects lie, if nearly all are elements of arrays or are allocated one
 * after another; else 0. */
uint32_t cf_regular_stride(const struct cf_trace *trace, uint32_t struct_index);

/* The stride that such objects would have at another size. */
uint32_t cf_resized_stride(const struct cf_profile *profile, const struct cf_struct *record,
                           uint32_t stride_bytes, uint64_t size_bytes);

#endif
