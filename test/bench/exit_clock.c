/* Preloaded into a program, writes the time at which the program's own work ended to the file
 * `exit_clock`. Its destructor runs after the program's, and before those of the libraries. */
#include <stdio.h>
#include <time.h>

__attribute__((destructor)) static void note_exit_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  FILE *file = fopen("exit_clock", "we");
  if (!file)
    return;
  fprintf(file, "%lld.%09ld\n", (long long)now.tv_sec, now.tv_nsec);
  fclose(file);
}
