/* What a SEG or RTSTRUCT holds, as runs of voxels, before it is known which structures overlap. */
#pragma once

#include "engine/dicom/oz-dicom-file.h"
#include "engine/dicom/oz-spans.h"
#include "engine/labels/oz-row-runs.h"

/* No run lies further than this many voxels from the grid's first. */
#define OZ_SEGMENT_SET_REACH 200000

typedef struct {
  OzStructure *structure;
  GArray *boxes; /* OzFrameBox */
} OzSegment;

typedef struct {
  OzGrid grid; /* which grows to hold the runs that lie outside it */
  int n_frames;
  GPtrArray *segments; /* OzSegment */
  GPtrArray *warnings;
  OzOrigin origin;
  const char *model;
  OzCaveats caveats;
} OzSegmentSet;

void oz_segment_set_init(OzSegmentSet *self);
void oz_segment_set_clear(OzSegmentSet *self);

/* Takes `structure`. */
OzSegment *oz_segment_set_add(OzSegmentSet *self, OzStructure *structure);

/* Gives it the run's pixels in each of the slices. */
void oz_segment_add_run(OzSegment *segment, int frame, OzRowRun run, OzSpan slices);

/* Each structure goes to the first OzMask where its voxels and its number are free. */
GPtrArray *oz_segment_set_to_masks(OzSegmentSet *self, GCancellable *cancellable, GError **error);

/* The two readers. `reference` is the grid of the options' image, or their grid; a SEG can do
 * without. Of an RTSTRUCT, the structures in `frame_of_reference` are read. */
gboolean oz_segment_set_read_seg(OzSegmentSet *set, OzDecoderPool *decoders,
                                 const OzDicomFile *file, const OzGrid *reference,
                                 const OzDicomOptions *options, GError **error);
gboolean oz_segment_set_read_rtstruct(OzSegmentSet *set, const OzDicomFile *file,
                                      const char *frame_of_reference, const OzGrid *reference,
                                      const OzImage *image, GCancellable *cancellable,
                                      GError **error);

/* Asks OZ_QUESTION_NEEDS_IMAGE for either reader, and returns FALSE. */
gboolean oz_dicom_ask_for_image(GError **error, const char *cause);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzSegmentSet, oz_segment_set_clear)
