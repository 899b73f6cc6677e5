/* One frame of one file, described alike whether the file is classic or enhanced. */
#pragma once

#include "engine/dicom/oz-dicom-file.h"
#include "engine/dicom/oz-plane-traits.h"
#include "engine/volume/oz-vec3.h"

/* As for NIfTI. */
#define OZ_DICOM_LONGEST_AXIS 100000
#define OZ_DICOM_MOST_VOXELS 8e9
#define OZ_DICOM_LONGEST_SIDE 16384

/* What can tell planes at one position apart in time, the most telling first. 0 where absent. */
typedef enum {
  OZ_TIME_INDEX,
  OZ_TIME_ACQUISITION,
  OZ_TIME_PERCENTAGE, /* of the heart beat */
  OZ_TIME_TRIGGER,    /* in milliseconds, as is the next */
  OZ_TIME_OF_DAY,
  OZ_TIME_INSTANCE,
  OZ_N_TIMES,
} OzTime;

typedef struct {
  const OzDicomFile *file;
  int frame;        /* in the file, from 0 */
  OzDataset groups; /* its item of the per-frame functional groups */
  OzPixelFormat format;
  double slope, intercept;
  int lut_bits; /* of the values of its modality LUT, which replaces those two; else 0 */

  gboolean placed;  /* without it, the origin and directions are made up */
  gboolean scaled;  /* the same for the spacing */
  gboolean indexed; /* its file numbers the slices, so its origin counts even when made up */
  OzVec3 origin;    /* the centre of its first pixel */
  OzVec3 axes[2];   /* unit vectors along a row and down a column */
  double spacing[2];
  double thickness, pitch; /* as the file states them; else 0 */

  double times[OZ_N_TIMES];
  double echo;           /* in milliseconds */
  const char *component; /* such as "PHASE" or "WATER"; else "" */
  gboolean has_agent;    /* whether a contrast agent was given */
  int pass;              /* of a CT; set while gathering stacks */
  OzPlaneTraits traits;
} OzDicomPlane;

/* Appends the file's planes to an array of OzDicomPlane. */
gboolean oz_dicom_planes_append(GArray *planes, const OzDicomFile *file, GError **error);

/* Where to look for a plane's attributes of this functional group: among its own groups, the
 * shared ones, or in the file itself. */
OzDataset oz_dicom_plane_group(const OzDicomPlane *plane, OzDicomTag group);

/* An attribute of its file. */
const char *oz_dicom_plane_text(const OzDicomPlane *plane, OzDicomTag tag);

OzVec3 oz_dicom_plane_normal(const OzDicomPlane *plane);

/* Whether both have the same pixels in the same directions, but for rounding. */
gboolean oz_dicom_planes_match(const OzDicomPlane *a, const OzDicomPlane *b);

/* A grid of the plane's pixels, with this step from slice to slice. */
OzGrid oz_dicom_plane_grid(const OzDicomPlane *plane, OzVec3 origin, OzVec3 step, int n_slices);

/* A distance along the plane's normal as scanners give a slice's location: its sign is that of the
 * nearest of DICOM's axes. */
double oz_slice_location(const OzDicomPlane *plane, double depth);
