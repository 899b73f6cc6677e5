/* The standardised uptake value of PET, by body weight and corrected for the tracer's decay. */
#pragma once

#include "engine/dicom/oz-dicom-plane.h"

gboolean oz_suv_is_pet(const OzImage *image);

/* What the image's values are multiplied by to give SUV, in g/ml. Where there is none it returns 0,
 * and the error says why. */
double oz_suv_find_factor(const OzImage *image, GError **error);

/* For whoever loads a scan: adds what the function above needs to an OzDicomSource's attributes.
 * `planes` can hold NULL. */
void oz_suv_keep_attributes(GByteArray *attributes, const OzDicomPlane *const *planes, guint count);
