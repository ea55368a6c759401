/* Where the collector meets the reporter: at exit, and when the host calls cachefrag_report(). In
 * goes the process's own profile; out comes the text report, and perhaps the `exitcode` status.
 * hook.c takes these steps:
 *
 *   1. stops the sampling, and at exit the other threads       collect/
 *   2. unwinds the copied stacks and completes the profile     collect/
 *   3. reads it as the command would, and works out the pins   profile/read/, pins/
 *   4. analyses it                                             analysis/
 *   5. prints the report                                       report/
 *
 * From step 2 on it runs on a stack of its own (own_stack.h), and from step 3 on behind a guard
 * (fault_guard.h). So if the analysis fails, the host loses only the report.
 *
 * No other folder calls this one, so there is nothing to declare here. */
