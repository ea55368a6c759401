/* Pins for types that are used for the same memory. */
#ifndef CF_PINS_FLOW_OVERLAYS_H
#define CF_PINS_FLOW_OVERLAYS_H

#include "pins/flow/evidence.h"

/* Two types that met keep the start that they share, and so do all that meet through others. What
 * shares memory with a struct that goes to a file, say, goes there too. */
void cf_pin_overlays(struct cf_flow_evidence *evidence);

/* False where it is sure that the meeting will give no pin, so that it need not be kept. */
bool cf_meeting_may_matter(const struct cf_meeting *meeting);

#endif
