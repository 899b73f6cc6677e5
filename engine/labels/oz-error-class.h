/* How a mask's label compares with the truth's at one voxel. */
#pragma once

#include <glib.h>

/* The paired label of a truth's label "ignore". No voxel that has it is scored. */
#define OZ_PAIRED_IGNORED G_MAXUINT16

typedef enum {
  OZ_ERROR_CLASS_MISSED,   /* only the truth has a structure there */
  OZ_ERROR_CLASS_EXTRA,    /* only the mask has */
  OZ_ERROR_CLASS_CONFUSED, /* they have different ones */
  OZ_ERROR_CLASS_AGREED,   /* they have the same one */
  OZ_ERROR_CLASS_NONE,     /* neither has one, or the voxel is ignored */
  OZ_N_ERROR_CLASSES,
} OzErrorClass;

/* So many of the classes, the first ones, are errors. */
#define OZ_N_ERROR_KINDS OZ_ERROR_CLASS_AGREED

/* Takes paired labels, which are equal where the two agree and 0 for the background. */
static inline OzErrorClass oz_error_class_of(guint16 mask, guint16 truth) {
  if (mask == truth || truth == OZ_PAIRED_IGNORED)
    return truth == 0 || truth == OZ_PAIRED_IGNORED ? OZ_ERROR_CLASS_NONE : OZ_ERROR_CLASS_AGREED;
  if (mask != 0 && truth != 0)
    return OZ_ERROR_CLASS_CONFUSED;
  return mask != 0 ? OZ_ERROR_CLASS_EXTRA : OZ_ERROR_CLASS_MISSED;
}
