/* How well a mask agrees with a truth. docs/metrics.md has the definitions. */
#pragma once

#include <gio/gio.h>

#include "volume/oz-mask.h"

/* Surface Dice counts the surface voxels that lie this near to the other surface. */
#define OZ_SURFACE_TOLERANCE_MM 2.0

/* One structure in one frame. What is undefined is NaN. */
typedef struct {
  guint16 label;      /* the truth's number; 0, and listed last, when only the mask has the
                       * structure and the truth uses its number for another */
  guint16 mask_label; /* the mask's number for it, or 0 when the mask has no such structure */
  char *name;         /* for display */
  int frame;
  double dice, iou, precision, recall;
  double hd95_mm, hd_mm, assd_mm, surface_dice;
  double volume_ml, truth_volume_ml;
} OzScore;

typedef struct {
  GArray *scores; /* OzScore for each label present in either mask, by frame and then label */
  double mean_dice, mean_hd95_mm;
  double pixel_accuracy, mean_iou;
  int misses;          /* structures present in only one of the two */
  GPtrArray *warnings; /* translated sentences */
} OzComparison;

/* Reads the mask's label `from` as the truth's label `to`, or as background when that is 0. */
typedef struct {
  guint16 from, to;
} OzLabelPair;

/* Pairs structures by `mapping`, an array of OzLabelPair in which labels left out keep their
 * numbers. Without one, it pairs them by name where both masks have names, else by number, and
 * when other numbers would fit far better it fails with OZ_ERROR_AMBIGUOUS and sets `*proposal`,
 * if given, to that mapping. An empty `mapping` keeps every number. Masks that cannot be placed
 * on one another are an OZ_ERROR_MISMATCH. */
OzComparison *oz_compare(OzMask *mask, OzMask *truth, const GArray *mapping, GArray **proposal,
                         GCancellable *cancellable, GError **error);
void oz_comparison_free(OzComparison *comparison);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzComparison, oz_comparison_free)
