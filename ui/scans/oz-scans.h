/* Several scans at once: the study's series, a prior beside the scan, and an image fused with it.
 */
#pragma once

#include "ui/core/oz-feature-host.h"

void oz_scans_attach(OzFeatureHost *host);
