/* The attributes of a SEG that is being written. It has a frame for each segment on each source
 * slice where that has voxels. */
#pragma once

#include "engine/volume/oz-mask.h"

typedef struct {
  const OzMask *mask;
  const OzStructure *structure;
} OzSegSegment;

typedef struct {
  int segment; /* index, one less than its number */
  const OzSourceSlice *source;
} OzSegFrame;

typedef struct {
  const OzImage *image;
  GArray *segments; /* OzSegSegment */
  GArray *frames;   /* OzSegFrame, by segment and then as the source slices are */
  gboolean may_overlap;
} OzSegContents;

/* All that precedes the pixels' bytes, of which there are `pixel_bytes`. */
GByteArray *oz_seg_header(const OzSegContents *contents, guint32 pixel_bytes, GPtrArray *warnings);
