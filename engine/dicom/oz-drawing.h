/* What a SEG or RTSTRUCT holds, as runs of voxels, before it is known which structures overlap. */
#pragma once

#include "dicom/oz-dicom-file.h"
#include "dicom/oz-spans.h"

/* No run lies further than this many voxels from the grid's first. */
#define OZ_DRAWING_REACH 200000

typedef struct {
  int frame, x, y, length;
  OzSpan slices;
} OzStrip;

typedef struct {
  OzStructure *structure;
  GArray *runs; /* OzStrip */
} OzDrawn;

typedef struct {
  OzGrid grid; /* which grows to hold the runs that lie outside it */
  int n_frames;
  GPtrArray *drawn;
  GPtrArray *warnings;
  OzOrigin origin;
  const char *model;
  OzCaveats caveats;
} OzDrawing;

void oz_drawing_init(OzDrawing *drawing);
void oz_drawing_clear(OzDrawing *drawing);

/* Takes `structure`. */
OzDrawn *oz_drawing_add(OzDrawing *drawing, OzStructure *structure);

/* Each structure goes to the first OzMask where its voxels and its number are free. */
GPtrArray *oz_drawing_to_masks(OzDrawing *drawing, GCancellable *cancellable, GError **error);

/* The two readers. `reference` is the grid of the options' image, or their grid; a SEG can do
 * without. Of an RTSTRUCT, the structures in `frame_of_reference` are read. */
gboolean oz_drawing_read_seg(OzDrawing *drawing, OzHelpers *helpers, const OzDicomFile *file,
                             const OzGrid *reference, const OzDicomOptions *options,
                             GError **error);
gboolean oz_drawing_read_rtstruct(OzDrawing *drawing, const OzDicomFile *file,
                                  const char *frame_of_reference, const OzGrid *reference,
                                  const OzImage *image, GCancellable *cancellable, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzDrawing, oz_drawing_clear)
