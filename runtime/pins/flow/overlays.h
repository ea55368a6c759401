/* Pins for types that are used for the same memory. */
#ifndef CF_PINS_FLOW_OVERLAYS_H
#define CF_PINS_FLOW_OVERLAYS_H

#include "pins/flow/evidence.h"

/* Two types that met keep the start that they share, and so do all that meet through others. What
 * lies in the same memory as bytes that are known outside is known there too. */
void cf_pin_overlays(struct cf_evidence *evidence);

#endif
