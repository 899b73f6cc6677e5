/* Working through a cohort in the window: its page of cases and plots, and a bar below each case.
 */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_cohort_view_attach(OzFeatureHost *host);

/* The user's place in a cohort is its folder, this separator, and the case on view, if one is. No
 * tidy path holds the separator. The getter gives NULL without a cohort. */
#define OZ_COHORT_PLACE_SEPARATOR "//"
char *oz_cohort_view_get_place(OzFeatureHost *host);
void oz_cohort_view_open_place(OzFeatureHost *host, const char *place);
