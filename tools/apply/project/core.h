// The C that reads profiles and options, and finds orders.
#ifndef CF_APPLY_PROJECT_CORE_H
#define CF_APPLY_PROJECT_CORE_H

extern "C" {
#include "analysis/layout/layout.h"
#include "analysis/result/pins.h"
#include "common/command.h"
#include "common/output.h"
#include "pins/pins.h"
#include "report/matching/pattern.h"
#include "report/printer.h"
#include "report/report.h"
#include "support/printable.h"
}

#endif
