/* Pins for types that are used for the same memory. */
#ifndef CF_PINS_FLOW_OVERLAYS_H
#define CF_PINS_FLOW_OVERLAYS_H

#include "pins/flow/evidence.h"

/* Two types that met keep the start that they share, and so do all that meet through others. What
 * shares memory with a struct that goes to a file, say, goes there too. */
void cf_pin_overlays(struct cf_flow_evidence *evidence);

#endif
