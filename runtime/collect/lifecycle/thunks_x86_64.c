/* The code of the plugin's thunks on x86-64. It lies here so that units need not repeat it: a
 * unit's thunk only puts the unit's handle in %r11, and jumps to its namesake below. Compiled units
 * depend on these names and registers. pass/ir/runtime_link says what each thunk does, and writes
 * the same in LLVM's IR where it cannot use these.
 *
 * The arguments are in %r10, %rdi and %rsi. Only the flags change, and %r11, which has any result.
 * There is a set of functions for code that uses SSE's vector registers, and one for AVX's. */
#include "cachefrag_timing.h"

#include <stddef.h>

#ifdef __x86_64__

#define CONSTANTS(EACH)                                                                            \
  EACH(counters_offset, 24, offsetof(struct cf_unit_handle, counters_offset_bytes))                \
  EACH(first_site, 32, offsetof(struct cf_unit_handle, first_site))                                \
  EACH(counter_bits, 36, offsetof(struct cf_unit_handle, counter_bits))                            \
  EACH(steps, 40, offsetof(struct cf_unit_handle, steps))                                          \
  EACH(counters_base, 0, offsetof(struct cf_thread_state, counters_base))                          \
  EACH(countdown, 8, offsetof(struct cf_thread_state, countdown))                                  \
  EACH(cursor, 16, offsetof(struct cf_thread_state, trace_cursor))                                 \
  EACH(limit, 24, offsetof(struct cf_thread_state, trace_limit))                                   \
  EACH(event_site, 8, offsetof(struct cf_event, site))                                             \
  EACH(event_size, 12, offsetof(struct cf_event, size_bytes))                                      \
  EACH(event_bytes, 16, sizeof(struct cf_event))                                                   \
  EACH(unreported_work, 256, CF_MAX_UNREPORTED_WORK)                                               \
  EACH(asks_for_timing, 1, CF_LIMIT_ASKS_FOR_TIMING)                                               \
  EACH(step_count_bits, 5, CF_STEP_COUNT_BITS)                                                     \
  EACH(from_second_base, 1, CF_STEP_FROM_SECOND_BASE)                                              \
  EACH(offset_shift, 2, CF_STEP_OFFSET_SHIFT)

/* Assembly outside a function can take no operands, so its numbers are checked instead. */
#define CHECK_CONSTANT(name, number, value) _Static_assert((value) == (number), #name);
#define NAME_CONSTANT(name, number, value) ".set .L" #name ", " #number "\n"
CONSTANTS(CHECK_CONSTANT)
__asm__(CONSTANTS(NAME_CONSTANT));

/* clang-format off */
__asm__(
  ".macro cf_begin name, frame_bytes=8\n"
  "  .globl \\name; .type \\name, @function; .balign 16\n"
  "\\name: .cfi_startproc; .cfi_def_cfa_offset \\frame_bytes; endbr64\n"
  ".endm\n"
  ".macro cf_end name; .cfi_endproc; .size \\name, . - \\name; .endm\n"
  ".macro cf_push all:vararg\n"
  "  .irp one,\\all\n pushq %\\one; .cfi_adjust_cfa_offset 8\n .endr\n"
  ".endm\n"
  ".macro cf_pop all:vararg\n"
  "  .irp one,\\all\n popq %\\one; .cfi_adjust_cfa_offset -8\n .endr\n"
  ".endm\n"
  ".macro cf_load_state register; movq __cachefrag_thread@gottpoff(%rip), \\register; .endm\n"
  /* Ends a function by calling one in C with the handle and %r10d. The result is left in %r11. */
  ".macro cf_enter_runtime kind, function\n"
  "  cf_push rdi; movq %r11, %rdi; movq \\function@GOTPCREL(%rip), %r11\n"
  "  jmp .Lsave_\\kind; .cfi_adjust_cfa_offset -8\n"
  ".endm\n"
  /* Puts the thread's counters for the unit in %rax, and changes %rcx. */
  ".macro cf_find_counters kind\n"
  "  cf_load_state %rcx\n"
  "  movq .Lcounters_offset(%r11), %rax; addq %fs:.Lcounters_base(%rcx), %rax; jg 1f\n"
  "  cf_push r11; call .Lattach_\\kind; movq %r11, %rax; cf_pop r11\n"
  "1:\n"
  ".endm\n"
  /* The steps end at %rdx and their events at %r8. %rax is minus the bytes of the steps. */
  ".macro cf_write_events\n"
  "1: movswq (%rdx,%rax), %rcx\n"
  "  movq %r10, %r11; testb $.Lfrom_second_base, %cl; cmovnzq %rsi, %r11\n"
  "  sarq $.Loffset_shift, %rcx; addq %r11, %rcx; movq %rcx, (%r8,%rax,8)\n"
  "  movq %rdi, .Levent_site(%r8,%rax,8); incl %edi\n"
  "  addq $2, %rax; jnz 1b\n"
  ".endm\n");

/* __cachefrag_save_KIND calls the function in %r11 with %rdi and %r10d, and leaves its result in
 * %r11. Its caller has pushed the host's %rdi, and jumped. The thunks of older units do so too. */
__asm__(
  ".macro cf_saving_thunks kind, move, vector, bytes\n"
  "cf_begin __cachefrag_save_\\kind, 16\n"
  ".Lsave_\\kind:\n"
  "  pushq (%rsp); .cfi_def_cfa_offset 24\n"
  "  movq %rbp, 8(%rsp); .cfi_offset %rbp, -16\n"
  "  leaq 8(%rsp), %rbp; .cfi_def_cfa %rbp, 16\n"
  "  .irp integer,rax,rcx,rdx,rsi,r8,r9,r10\n pushq %\\integer\n .endr\n"
  "  subq $(16 * \\bytes), %rsp; andq $-\\bytes, %rsp\n"
  "  .irp number,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
  "    \\move %\\vector\\number, \\number * \\bytes(%rsp)\n"
  "  .endr\n"
  "  .if \\bytes > 16\n vzeroupper\n .endif\n"
  "  movl %r10d, %esi; call *%r11; movq %rax, %r11\n"
  "  .irp number,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
  "    \\move \\number * \\bytes(%rsp), %\\vector\\number\n"
  "  .endr\n"
  "  leaq -8*8(%rbp), %rsp\n"
  "  .irp integer,r10,r9,r8,rsi,rdx,rcx,rax,rdi,rbp\n popq %\\integer\n .endr\n"
  "  .cfi_def_cfa %rsp, 8; .cfi_restore %rbp; ret\n"
  "cf_end __cachefrag_save_\\kind\n"

  "cf_begin __cachefrag_\\kind\\()_sample\n"
  "  cf_push rax; cf_load_state %rax\n"
  "  cmpq $0, %fs:.Lcountdown(%rax); jge 1f\n"
  "  cmpq $0, .Lsteps(%r11); je 2f\n"
  "  cmpq $-.Lunreported_work, %fs:.Lcountdown(%rax); jl 3f\n"
  "  cmpq $0, %fs:.Llimit(%rax); je 3f\n"
  /* Clang's assembler loses track of the frame's size at .cfi_restore_state. */
  "1: cf_pop rax; ret; .cfi_def_cfa_offset 16\n"
  "2: movq %r11, %rax; call 4f; movq %rax, %r11\n"
  "3: cf_pop rax; cf_enter_runtime \\kind, __cachefrag_sample\n"
  "4: cf_enter_runtime \\kind, __cachefrag_unpack_steps\n"
  "cf_end __cachefrag_\\kind\\()_sample\n"

  "cf_begin __cachefrag_\\kind\\()_attach\n"
  ".Lattach_\\kind: cf_enter_runtime \\kind, __cachefrag_attach\n"
  "cf_end __cachefrag_\\kind\\()_attach\n"
  ".endm\n");

__asm__(
  ".macro cf_counting_thunks kind\n"
  "cf_begin __cachefrag_\\kind\\()_add_one\n"
  "  cf_push rax,rcx; cf_find_counters \\kind; addq $1, (%rax,%r10,8); cf_pop rcx,rax; ret\n"
  "cf_end __cachefrag_\\kind\\()_add_one\n"

  "cf_begin __cachefrag_\\kind\\()_add\n"
  "  cf_push rax,rcx; cf_find_counters \\kind; addq %rdi, (%rax,%r10,8); cf_pop rcx,rax; ret\n"
  "cf_end __cachefrag_\\kind\\()_add\n"
  ".endm\n");

__asm__(
  ".macro cf_tracing_thunks kind\n"
  "cf_begin __cachefrag_\\kind\\()_count_and_trace\n"
  "  cf_push rax,rcx,rdx,rdi,r8; cf_find_counters \\kind\n"
  "  movl .Lcounter_bits(%r11), %ecx; movq %rdi, %rdx; shrq %cl, %rdi\n"
  "  movq %rdi, %r8; shlq %cl, %r8; subq %r8, %rdx; addq $1, (%rax,%rdx,8)\n"
  "  jmp .Lrecord_\\kind\n"
  "cf_end __cachefrag_\\kind\\()_count_and_trace\n"

  "cf_begin __cachefrag_\\kind\\()_trace\n"
  "  cf_push rax,rcx,rdx,rdi,r8\n"
  ".Lrecord_\\kind: cf_load_state %rcx\n"
  "  movq .Lsteps(%r11), %rdx; testq %rdx, %rdx; jz 2f\n"
  "  leal (%rdi,%rdi), %eax; andl $(2 << .Lstep_count_bits) - 1, %eax\n"
  "  movq %fs:.Lcursor(%rcx), %r8; leaq (%r8,%rax,8), %r8; cmpq %fs:.Llimit(%rcx), %r8; ja 2f\n"
  "  movq %r8, %fs:.Lcursor(%rcx)\n"
  "  shrq $.Lstep_count_bits, %rdi; leaq (%rdx,%rdi,2), %rdx; addq %rax, %rdx; negq %rax\n"
  "  addl .Lfirst_site(%r11), %edi\n"
  "  testb $.Lasks_for_timing, %fs:.Llimit(%rcx); jnz 3f\n"
  "  cf_write_events\n"
  "2: cf_pop r8,rdi,rdx,rcx,rax; ret; .cfi_def_cfa_offset 48\n"
  "3: cf_push rsi,r9,rax; movq %fs:.Llimit(%rcx), %r9; cf_write_events; cf_pop rax\n"
  /* A signal handler may have changed the limit. */
  "  testb $.Lasks_for_timing, %r9b; jz 4f\n"
  "  leaq (%r8,%rax,8), %rdi; addq %rax, %rdx; movq %r10, %rcx; xchgq %rsi, %r8\n"
  "  call *__cachefrag_time_loads@GOTPCREL(%rip)\n"
  "4: cf_pop r9,rsi; jmp 2b\n"
  "cf_end __cachefrag_\\kind\\()_trace\n"

  "cf_begin __cachefrag_\\kind\\()_trace_range\n"
  "  cf_push rax,rcx; cf_load_state %rcx\n"
  "  movq %fs:.Lcursor(%rcx), %rax; addq $.Levent_bytes, %rax; cmpq %fs:.Llimit(%rcx), %rax\n"
  "  ja 1f\n"
  "  movq %rax, %fs:.Lcursor(%rcx); movl .Lfirst_site(%r11), %ecx; addl %edi, %ecx\n"
  "  movq %r10, -.Levent_bytes(%rax); movl %ecx, .Levent_site - .Levent_bytes(%rax)\n"
  "  movl %esi, .Levent_size - .Levent_bytes(%rax)\n"
  "1: cf_pop rcx,rax; ret\n"
  "cf_end __cachefrag_\\kind\\()_trace_range\n"
  ".endm\n");

__asm__(
  ".pushsection .text\n"
  "cf_saving_thunks sse, movaps, xmm, 16; cf_counting_thunks sse; cf_tracing_thunks sse\n"
  "cf_saving_thunks avx, vmovaps, ymm, 32; cf_counting_thunks avx; cf_tracing_thunks avx\n"
  ".popsection");
/* clang-format on */

#endif
