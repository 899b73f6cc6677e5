/* Working through a cohort in the window: its page of cases and plots, and a bar below each case.
 */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_cohort_view_attach(OzFeatureHost *host);
