// A function that promises to keep its caller's vector registers still does, though it was built
// for narrower ones or for none. Hardening and assembler flags change nothing.
// RUN: %plain_cc -O2 -mavx2 -DCALLER -c %s -o %t.caller.o
// RUN: for flags in '' -flto -mgeneral-regs-only '-mgeneral-regs-only -flto=thin' -O0 \
// RUN:     '-masm=intel -fno-integrated-as' '-masm=intel -fno-integrated-as -O0' \
// RUN:     '-mretpoline -mharden-sls=all -fstack-protector-all -fstack-clash-protection' \
// RUN:     '-mspeculative-load-hardening -fcf-protection -fzero-call-used-regs=used-gpr'; do \
// RUN:   %cc -O2 $flags %s %t.caller.o -o %t && %sampled %t && \
// RUN:   %bursts %t.profile 'bursts > 3' || exit 1; \
// RUN: done
// REQUIRES: avx2
struct tally {
  long calls;
};

__attribute__((preserve_all)) void note(struct tally *tally);

#ifdef CALLER
int main(void) {
  enum { STEPS = 1000000, LANES = 4 };
  typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
  struct tally tally = {0};
  lanes sums = {1, 2, 3, 4};
  for (long step = 0; step < STEPS; step++) {
    sums += 1;
    note(&tally);
  }
  return sums[0] + sums[1] + sums[2] + sums[3] != 10 + LANES * STEPS || tally.calls != STEPS;
}
#else
__attribute__((preserve_all)) void note(struct tally *tally) { tally->calls++; }
#endif
