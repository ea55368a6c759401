/* Lets a program steer cachefrag. Without -fsanitize=cachefrag, and under other compilers, all of
 * it compiles to nothing and needs no library.
 *
 *   cachefrag_report()   Prints the report so far. Not for signal handlers.
 *   cachefrag_reset()    Forgets all counts and samples so far, of every thread.
 *   cachefrag_pause()    Stops counting and sampling in every thread. Pauses do not nest.
 *   cachefrag_resume()   Starts again.
 *
 *   CACHEFRAG_PINNED     No suggestion moves this field, or any field of this struct.
 *   CACHEFRAG_IGNORED    This field or struct is not counted.
 *
 *   struct CACHEFRAG_PINNED packet { ... };
 *   struct node { int kind CACHEFRAG_PINNED; long debug_id CACHEFRAG_IGNORED; };
 */
#ifndef CACHEFRAG_CACHEFRAG_H
#define CACHEFRAG_CACHEFRAG_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC system_header
#pragma GCC visibility push(default)
#endif

/* A program may define this to give options, which CACHEFRAG_OPTIONS then overrides. It is called
 * before the program's constructors. */
const char *__cachefrag_default_options(void);

/* Call these through the macros below. */
void __cachefrag_report(void);
void __cachefrag_reset(void);
void __cachefrag_pause(void);
void __cachefrag_resume(void);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#ifdef __SANITIZE_CACHEFRAG__
#define cachefrag_report() __cachefrag_report()
#define cachefrag_reset() __cachefrag_reset()
#define cachefrag_pause() __cachefrag_pause()
#define cachefrag_resume() __cachefrag_resume()
#define CACHEFRAG_PINNED __attribute__((annotate("cachefrag.pinned")))
#define CACHEFRAG_IGNORED __attribute__((annotate("cachefrag.ignored")))
#else
#define cachefrag_report() ((void)0)
#define cachefrag_reset() ((void)0)
#define cachefrag_pause() ((void)0)
#define cachefrag_resume() ((void)0)
#define CACHEFRAG_PINNED
#define CACHEFRAG_IGNORED
#endif

#endif
