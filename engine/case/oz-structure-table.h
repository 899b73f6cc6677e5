/* A case's structures in one frame, with mask and truth side by side. */
#pragma once

#include "engine/case/oz-case.h"
#include "engine/volume/oz-term-group.h"

typedef struct {
  guint16 label[OZ_N_ROLES]; /* its number in the mask and in the truth, or 0 */
  GArray *parts[OZ_N_ROLES]; /* guint16: every label that it stands for */
  gboolean is_union;         /* then `label` is 0 */
  char *name;                /* plain text */
  guint32 color;             /* 0xRRGGBB */
  double volume_ml;          /* in the mask, or in the truth while there is no mask */
  gboolean is_cut_off;       /* there */
  double dice, hd95_mm;      /* NaN where undefined or not compared */
  gboolean left_out;         /* of the means */
  OzEstimate estimate;       /* the model's, of the mask's structure */
  const OzTermGroup *group;  /* or NULL */
} OzStructureTableRow;

/* An OzStructureTableRow for each of the mask's structures by rising number, then for those that
 * the comparison found only in the truth, then for the unions. Without a mask, the truth's
 * structures. Labels of the mask that are scored together have a row each, with the same scores. */
GArray *oz_structure_table_new(const OzCase *open_case, int frame);

/* A voxel of the image inside the row's structure. FALSE when there is none. */
gboolean oz_structure_table_row_locate(const OzStructureTableRow *row, const OzCase *open_case,
                                       int frame, int voxel[3]);
