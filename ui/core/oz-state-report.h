/* The report of what is on view, for each feature that writes or sends one. */
#pragma once

#include "engine/report/oz-report.h"
#include "ui/core/oz-state.h"

/* It compares with the prior, if one is open. Needs a case. */
OzReport *oz_state_make_report(OzState *self, gboolean identify);
