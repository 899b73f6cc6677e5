/* Folders of scans, in which other programs would take a mask for one more. */
#pragma once

#include "engine/case/oz-case.h"

/* The case's scan as if it lay in the nearest folder above it that is no such folder, under a name
 * that tells it from others there. It is the scan's own path where that will do. */
char *oz_scan_folder_leave(const OzCase *open_case);
