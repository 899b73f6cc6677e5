/* What the window calls one scan among several. */
#pragma once

#include "ui/core/oz-state-scans.h"

/* Its date and series, or else its file's name. With identity hidden it is the modality alone, and
 * can be empty. `path` is NULL for the demo. */
char *oz_scan_name(OzState *state, const OzImage *image, const char *path);

/* "Current" or "Prior" for the scan that this state holds. A prior of the same day or a later one
 * is the "Second scan". */
const char *oz_scan_name_role(OzState *state);
