/* A scan. Its maker fills the fields and calls oz_image_finish(); after that it never changes, so
 * threads share it without locks. */
#pragma once

#include "engine/volume/oz-grid.h"
#include "engine/volume/oz-scalar.h"

/* One DICOM image, or one frame of a multi-frame file, that went into a scan. */
typedef struct {
  const char *series_uid, *class_uid, *instance_uid; /* empty where the file has none */
  int frame_number;                                  /* in a multi-frame file, from 1; else 0 */
  int frame;                                         /* of the scan */
  const char *instance_number;                       /* its file's; empty where that has none */
  double position[3];                                /* of its first voxel, in patient space */
  double voxel[3]; /* the same on the scan's grid: (0, 0, k) unless it was resampled */
} OzSourceSlice;

/* What only a scan read from DICOM has. */
typedef struct {
  GArray *slices;      /* OzSourceSlice, by frame and then along the grid's third axis */
  gboolean resampled;  /* whether the grid's slices are other than these */
  gboolean *blank;     /* for each of the grid's slices: whether it lies in a gap left empty */
  GBytes *attributes;  /* patient and study, for a SEG to repeat; see dicom/oz-dataset.h */
  GStringChunk *texts; /* owns the slices' strings */
} OzDicomSource;

typedef struct {
  OzGrid grid;
  OzSourceGeometry source;
  gboolean oriented; /* FALSE when the file does not say where left and right are */
  int n_frames;
  OzVoxels voxels;              /* frame after frame */
  double min, max;              /* of the finite values; both 0 when there are none */
  GPtrArray *warnings;          /* translated sentences on what was repaired or is doubtful */
  guint n_identifying_warnings; /* only so many, the first, may quote a file, series or person */

  /* Each is NULL where the file does not say, and is freed with g_free(). Text is UTF-8. */
  char *modality; /* as DICOM spells it: "CT", "MR", "PT" */
  char *series_description;
  char *frame_of_reference; /* a UID, which all that share this patient space have in common */
  double *frame_times;      /* of each frame, in milliseconds */

  /* These identify a person. They are for the window and a DICOM SEG, and nothing else. */
  char *patient_name; /* ready to show: "Doe, Jane" */
  char *patient_id;
  char *date; /* of the study: "2024-03-31" */

  double padding;       /* the value that fills what the scanner did not see, or NaN */
  gboolean inverted;    /* the file asks for low values to be shown white */
  OzDicomSource *dicom; /* or NULL */
  GBytes *storage;      /* owns the voxels */
} OzImage;

/* Takes `data`, which g_free() must be able to free. Starts oriented and unscaled. */
OzImage *oz_image_new(const OzGrid *grid, int n_frames, OzScalar type, gpointer data);
/* The same for voxels that are held in another way, such as a mapping. Takes `storage`. */
OzImage *oz_image_new_from_bytes(const OzGrid *grid, int n_frames, OzScalar type, GBytes *storage);
void oz_image_finish(OzImage *image);
OzImage *oz_image_ref(OzImage *image);
void oz_image_unref(OzImage *image);

OzVoxels oz_image_frame(const OzImage *image, int frame);

/* The DICOM image that slice `k` of the grid's third axis shows. NULL when there is none: the scan
 * is not from DICOM, or the slice is blank or was interpolated between two images. */
const OzSourceSlice *oz_image_find_source_slice(const OzImage *image, int frame, int k);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzImage, oz_image_unref)
