/* A structure as an item of a SEG's Segment Sequence. */
#pragma once

#include "engine/dicom/oz-dataset.h"
#include "engine/volume/oz-mask.h"

#define OZ_SEG_MAKER "Organza"

/* Names our private attributes, and their version. */
#define OZ_SEG_PRIVATE "Organza 1"

/* `number` is the segment's, which the structure takes unless we wrote its own beside it. */
OzStructure *oz_segment_item_read(OzDataset item, guint16 number);

/* The item's content, for one of the mask's structures. */
void oz_segment_item_write(GByteArray *out, const OzMask *mask, const OzStructure *structure,
                           int number);
