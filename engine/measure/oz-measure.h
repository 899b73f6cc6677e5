/* What can be measured of a mask in one frame. docs/reference/measuring.md has the definitions. */
#pragma once

#include "engine/measure/oz-lesion.h"

typedef struct {
  guint16 label; /* 0 for a union */
  char *name;    /* plain text */
  guint32 color; /* 0xRRGGBB */
  double volume_ml;
  gboolean is_cut_off;
  double mean, deviation; /* of the image's values; NaN where there are too few */
  GArray *lesions;        /* OzLesion, largest first; NULL unless it is listed lesion by lesion */
  /* These are set only where it is. */
  const OzTerm *term, *organ; /* of the structure, and what it lies in; NULL where unknown */
  gboolean is_node;           /* its name is that of lymph nodes */
} OzStructureFigures;

typedef struct {
  const OzImage *image;
  const OzMask *mask;     /* gives the volumes and diameters */
  const OzMask *on_image; /* the same on the image's grid, which gives the intensities */
  int frame;
  const GPtrArray *structures; /* OzStructure for each of the mask's labels, by rising number */
  const GArray *as_lesions;    /* guint16 labels to list as lesions whatever their names; or NULL */
} OzMeasureInput;

/* An OzStructureFigures for each structure in the frame by rising number, and for each union after
 * its last part. Blocks. */
GArray *oz_measure(const OzMeasureInput *input, GCancellable *cancellable, GError **error);

/* For the user, with a number of decimals that depends on the size; a dash for NaN. */
char *oz_measure_format_ml(double volume_ml);
char *oz_measure_format_intensity(double value, const OzImage *image);

/* "HU" for a CT, else NULL. */
const char *oz_measure_intensity_unit(const OzImage *image);
