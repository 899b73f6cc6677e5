/* What a SEG or RTSTRUCT says of the images that it was drawn on. Anonymisers and exports rename
 * these, so they never place a plane. They only help to tell a thick slice from an empty one. */
#pragma once

#include "engine/dicom/oz-dicom-file.h"
#include "engine/volume/oz-image.h"

/* The strings are the file's. */
typedef struct {
  const char *series_uid;
  GHashTable *listed; /* the instance UIDs listed for that series, and their ranks from 1 */
  GHashTable *used;   /* those that a contour or frame refers to */
} OzReferences;

OzReferences oz_references_read(const OzDicomFile *file);
void oz_references_clear(OzReferences *references);

/* The instance UID that a contour, or the derivation group of a frame, refers to; or "". */
const char *oz_references_of_contour(OzDataset contour);
const char *oz_references_of_frame(OzDataset derivation);

/* Whether they name the series of this image, which can be NULL, or one of its slices. */
gboolean oz_references_name(const OzReferences *references, const OzImage *image);

/* Some writers list the whole series, and others only the images that they use. */
gboolean oz_references_list_series(const OzReferences *references);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzReferences, oz_references_clear)
