// Bursts scale to the whole run, are denser in a short one, and stop growing in a long one.
// RUN: %cc -O2 %s -o %t
// RUN: %sampled %t 2000 && %bursts %t.profile 'bursts == 1' 'near(accesses, 2000)'
// RUN: %sampled %t 5000000 && %bursts %t.profile '15 <= bursts <= 25' 'near(accesses, 5e6)'
// RUN: %sampled %t 1600000000 && %bursts %t.profile 'bursts == 112' 'near(accesses, 1.6e9)'
//
// A second run is sampled at the same places. Addresses and timings decide how many events fit in a
// burst, so the weights may differ a little.
// RUN: %sampled:timing=0 %t 50000000 && mv %t.profile %t.first
// RUN: %sampled:timing=0 %t 50000000 && %bursts %t.profile 'sampled_like("%t.first")'
//
// RUN: %sampled:sampling_rate=200 %t 50000000
// RUN: %bursts %t.profile 'bursts > 1.7 * other("%t.first").bursts' 'near(accesses, 5e7)'
// RUN: %sampled:sampling_rate=200 %t 1600000000 && %bursts %t.profile 'bursts == 112'
// RUN: %sampled:precision=2 %t 1600000000 && %bursts %t.profile 'bursts == 224' 'near(accesses, 1.6e9)'
// RUN: %sampled:precision=0 %t 50000000 && %bursts %t.profile 'bursts == other("%t.first").bursts'
// RUN: %sampled:sampling_rate=0 %t 50000000 && %bursts %t.profile 'bursts == stacks == 0'
#include "Inputs/work.h"

int main(int argc, char **argv) { work(argc > 1 ? strtol(argv[1], NULL, 10) : 0); }
