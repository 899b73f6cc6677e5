#pragma once

#include <glib.h>

/* Whether ORGANZA_EXACT=1 asks the CPU for single precision and for every plane and patch of a
 * scan, and for nnInteractive's own answers, as a comparison with a reference needs. */
static inline gboolean oz_exact_is_requested(void) {
  return g_strcmp0(g_getenv("ORGANZA_EXACT"), "1") == 0;
}
