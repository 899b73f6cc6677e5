#include "engine/segment/oz-input-check.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-body-part.h"
#include "engine/segment/oz-pipeline.h"

#define SAMPLES 20000

/* In Hounsfield units, every view of a body has fat or air below the first, even when it was
 * clipped to a liver window, and little that is as dense as the third among what is not air. */
#define FAT_HU (-25)
#define AIR_HU (-500)
#define BONE_HU 700
#define LEAST_FAT_OR_AIR 0.02
#define MOST_BONE 0.4
#define LEAST_RANGE_HU 100
/* A spline that resamples MR undershoots 0 beside bright tissue, but seldom by this share of the
 * mean positive value. */
#define RINGING 0.15

typedef enum { HOUNSFIELD, TOO_NARROW, TOO_BRIGHT } Values;

static Values classify_values(const OzImage *image) {
  if (image->max - image->min < LEAST_RANGE_HU)
    return TOO_NARROW;
  /* Steps of the golden ratio spread evenly, whatever the lengths of rows and slices. */
  const double count = (double)oz_grid_count(&image->grid), golden = (sqrt(5) - 1) / 2;
  g_autofree float *values = g_new(float, SAMPLES);
  double positive_sum = 0;
  int positive = 0, dark = 0, solid = 0, bone = 0;
  for (int i = 0; i < SAMPLES; i++) {
    oz_voxels_read(&image->voxels, (ptrdiff_t)(fmod(i * golden, 1) * count), 1, 1, &values[i]);
    if (values[i] > 0 && isfinite(values[i])) {
      positive_sum += values[i];
      positive++;
    }
  }
  const double darkest_tissue = fmin(FAT_HU, -RINGING * positive_sum / MAX(positive, 1));
  for (int i = 0; i < SAMPLES; i++) {
    dark += values[i] < darkest_tissue;
    solid += values[i] > AIR_HU;
    bone += values[i] > BONE_HU;
  }
  return dark >= LEAST_FAT_OR_AIR * SAMPLES && bone <= MOST_BONE * solid ? HOUNSFIELD : TOO_BRIGHT;
}

static gboolean check_ct(const OzImage *image, GError **error) {
  const Values values = classify_values(image);
  if (values == TOO_NARROW)
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("The model needs CT in Hounsfield units, but this image’s values run only "
                     "from %g to %g, as if they had been rescaled"),
                   image->min, image->max);
  return values == HOUNSFIELD ||
         oz_fail(error, OZ_ERROR_MISMATCH,
                 _("The model needs CT in Hounsfield units, but this image’s values (%g to %g) "
                   "are not those of air, fat and soft tissue. It may be MR, or a rescaled CT"),
                 image->min, image->max);
}

/* Programs that convert files write "OT", for "other". */
static gboolean states_modality(const OzImage *image) {
  return image->modality != NULL && !g_str_equal(image->modality, "OT");
}

gboolean oz_image_is_ct(const OzImage *image) {
  return (!states_modality(image) || g_str_equal(image->modality, "CT")) &&
         classify_values(image) == HOUNSFIELD;
}

const char *oz_image_guess_modality(const OzImage *image) {
  if (states_modality(image))
    return image->modality;
  return oz_image_is_ct(image) ? "CT" : "MR";
}

gboolean oz_image_check_modality(const OzImage *image, const char *wanted, GError **error) {
  if (wanted == NULL)
    return TRUE;
  const gboolean is_stated = states_modality(image);
  if (is_stated && !g_str_equal(image->modality, wanted))
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The model needs %s, but this image is %s"), wanted,
                   image->modality);
  if (g_str_equal(wanted, "CT"))
    return check_ct(image, error);
  return is_stated || classify_values(image) != HOUNSFIELD ||
         oz_fail(error, OZ_ERROR_MISMATCH,
                 _("The model needs %s, but this image’s values (%g to %g) are those of a CT"),
                 wanted, image->min, image->max);
}

gboolean oz_model_check_input(const OzModel *model, const OzImage *image, GError **error) {
  return oz_image_check_modality(image, model->preprocessing.modality, error);
}

static OzBodyPart find_parts(const OzImage *image) {
  return oz_body_part_find(image, classify_values(image) == HOUNSFIELD);
}

static OzAnatomyFit compare_parts(const OzModel *model, OzBodyPart shown) {
  const OzBodyPart wanted = oz_organ_facts_find_parts(model->structures);
  if (wanted == 0 || shown == 0)
    return OZ_ANATOMY_UNKNOWN;
  /* A CT has the heart in its chest. */
  const gboolean has_heart = (shown & OZ_BODY_CHEST) && (wanted & OZ_BODY_HEART);
  return (wanted & shown) || has_heart ? OZ_ANATOMY_FITS : OZ_ANATOMY_DIFFERS;
}

OzAnatomyFit oz_model_check_anatomy(const OzModel *model, const OzImage *image) {
  return compare_parts(model, find_parts(image));
}

/* From 0, for a model that does not suit, to 1. */
static double rate_input(const OzModel *model, const OzImage *image) {
  if (oz_model_count_channels(model) > 1 || !oz_model_check_input(model, image, NULL))
    return 0;
  if (model->preprocessing.modality == NULL)
    return 0.01;
  return oz_pipeline_for_model(model)->rate_fit(model, image);
}

/* Any model that is for the anatomy comes before those of which that is not known. */
static double fit(const OzModel *model, const OzImage *image, OzBodyPart shown) {
  const OzAnatomyFit anatomy = compare_parts(model, shown);
  const double rating = anatomy != OZ_ANATOMY_DIFFERS ? rate_input(model, image) : 0;
  if (rating > 0 && anatomy == OZ_ANATOMY_FITS)
    return 1 + rating;
  /* A thick-sliced MR without an outline is most often a cine that was cropped to the heart. */
  return model->preprocessing.acquired_planes || !model->preprocessing.percentiles ? rating
                                                                                   : rating / 2;
}

int oz_model_suggest(const GPtrArray *models, const OzImage *image) {
  const OzBodyPart shown = find_parts(image);
  int best = -1;
  double best_fit = 0;
  for (guint i = 0; i < models->len; i++) {
    double this_fit = fit(models->pdata[i], image, shown);
    if (this_fit > best_fit) {
      best = (int)i;
      best_fit = this_fit;
    }
  }
  return best;
}
