/* Finds where one scan lies in another, by their mutual information, so that their contrasts and
 * fields of view can differ. Their headers need not place them anywhere near each other.
 *
 *   OzRegistration found;
 *   if (oz_register(scan, prior, NULL, &found, cancellable, error))
 *     layer.transform = &found.moving_to_fixed;
 */
#pragma once

#include <gio/gio.h>

#include "engine/base/oz-progress.h"
#include "engine/volume/oz-image.h"
#include "engine/volume/oz-transform.h"

/* A zeroed one, or NULL, is a rigid registration of the first frames. */
typedef struct {
  gboolean is_affine; /* it can also scale and shear */
  int fixed_frame, moving_frame;
  /* From moving to fixed, such as the user's own placing. Only this is improved, and no other place
   * is looked for. Can be NULL. */
  const OzTransform *start;
  OzProgress progress;
} OzRegisterOptions;

typedef enum {
  OZ_FIT_GOOD,
  OZ_FIT_LITTLE_OVERLAP,
  OZ_FIT_UNLIKE,    /* the scans' edges do not coincide */
  OZ_FIT_AMBIGUOUS, /* another place fits about as well */
  OZ_FIT_DISTORTED, /* it scales or shears more than a patient or a scanner does */
  OZ_FIT_MIRRORED,  /* they would agree far better with left and right exchanged */
} OzFit;

typedef struct {
  OzTransform moving_to_fixed;
  OzFit fit;
  double overlap;   /* the share of the smaller scan that lies in the other */
  double agreement; /* of the edges' directions: 0 is chance, and 1 is a copy */
  double shift;     /* how far the middle of the moving scan has moved, in millimetres */
  double rotation;  /* in degrees */
} OzRegistration;

/* This blocks. A poor fit is still a result; it fails for a scan that is blank or has fewer than
 * four slices. The same scans always give the same result. */
gboolean oz_register(const OzImage *fixed, const OzImage *moving, const OzRegisterOptions *options,
                     OzRegistration *result, GCancellable *cancellable, GError **error);

/* A translated sentence that says why the fit is poor, or NULL for a good one. */
const char *oz_fit_get_warning(OzFit fit);
