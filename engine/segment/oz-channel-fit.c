#include "engine/segment/oz-channel-fit.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/register/oz-warp.h"
#include "engine/segment/oz-input-check.h"

/* Of the smaller scan. */
#define LEAST_SHARED 0.5
/* Of the first scan. Less is worth a warning. */
#define NEARLY_ALL 0.9

static const OzTransform identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

char *oz_channel_get_title(const OzModel *model, int channel) {
  const char *name = oz_model_get_channel_name(model, channel);
  for (int other = 0; name != NULL && other < oz_model_count_channels(model); other++)
    if (other != channel && g_strcmp0(oz_model_get_channel_name(model, other), name) == 0)
      name = NULL;
  return name != NULL ? g_strdup(name) : g_strdup_printf(_("Channel %d"), channel + 1);
}

gboolean oz_channel_check_count(const OzModel *model, int count, GError **error) {
  const int wanted = oz_model_count_channels(model);
  if (count == wanted)
    return TRUE;
  if (wanted == 1)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("The model takes one scan at a time"));
  g_autoptr(GString) titles = g_string_new(NULL);
  for (int i = 0; i < wanted; i++) {
    g_autofree char *title = oz_channel_get_title(model, i);
    g_string_append_printf(titles, "%s%s", i > 0 ? ", " : "", title);
  }
  return oz_fail(error, OZ_ERROR_MISMATCH,
                 /* Translators: %s is a list such as "CT, PET". */
                 _("The model takes %d input channels (%s), but was given %d"), wanted, titles->str,
                 count);
}

/* The share of the grid's voxels that lie in the box around `other`. */
static double find_share_covered(const OzGrid *grid, const OzGrid *other) {
  double low[3], high[3], share = 1;
  oz_grid_extent_in(other, grid, low, high);
  for (int axis = 0; axis < 3; axis++)
    share *= fmax(fmin(high[axis], grid->size[axis] - 0.5) - fmax(low[axis], -0.5), 0) /
             grid->size[axis];
  return share;
}

static gboolean check_place(const OzImage *image, const OzGrid *placed, const OzImage *first,
                            gboolean is_registered, GError **error) {
  if (!oz_io_check_forms(image, error) || !oz_io_check_forms(first, error))
    return FALSE;
  if (!image->oriented || !first->oriented)
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("It has another grid than the first channel, and one of the two does not say "
                     "where it lies in the patient"));
  if (!is_registered && image->frame_of_reference != NULL && first->frame_of_reference != NULL &&
      !g_str_equal(image->frame_of_reference, first->frame_of_reference))
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   _("It has another frame of reference than the first channel. Register the two "
                     "first"));
  return fmax(find_share_covered(&first->grid, placed), find_share_covered(placed, &first->grid)) >=
             LEAST_SHARED ||
         oz_fail(error, OZ_ERROR_MISMATCH,
                 _("It lies elsewhere in the patient than the first channel"));
}

/* The segmenter itself refuses a first channel that does not suit. */
static void warn_of_modality(const OzModel *model, int channel, const OzImage *image,
                             GPtrArray *warnings) {
  const char *wanted = channel > 0 ? model->plans->channels[channel].modality : "";
  g_autoptr(GError) error = NULL;
  if (*wanted == '\0' || oz_image_check_modality(image, wanted, &error))
    return;
  g_autofree char *title = oz_channel_get_title(model, channel);
  g_ptr_array_add(warnings, g_strdup_printf("%s: %s.", title, error->message));
}

OzImage *oz_channel_fit(const OzModel *model, int channel, const OzImage *image,
                        const OzImage *first, const OzTransform *to_first, GPtrArray *warnings,
                        GCancellable *cancellable, GError **error) {
  if (image->n_frames != first->n_frames) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("It has another number of frames than the first channel"));
    return NULL;
  }
  if (image->patient_id != NULL && first->patient_id != NULL &&
      !g_str_equal(image->patient_id, first->patient_id)) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("It is of another patient than the first channel"));
    return NULL;
  }
  warn_of_modality(model, channel, image, warnings);
  const OzTransform *transform = to_first != NULL ? to_first : &identity;
  const OzGrid placed = oz_transform_grid(transform, &image->grid);
  if (oz_grid_equal(&placed, &first->grid) && oz_grid_equal(&image->grid, &first->grid))
    return oz_image_ref((OzImage *)image);
  if (!check_place(image, &placed, first, to_first != NULL, error))
    return NULL;
  g_autofree char *title = oz_channel_get_title(model, channel);
  const double covered = find_share_covered(&first->grid, &placed);
  if (!oz_grid_shares_lattice(&placed, &first->grid))
    g_ptr_array_add(
        warnings, g_strdup_printf(/* Translators: %s is a channel, such as "PET". */
                                  _("%s was resampled to the grid of the first channel."), title));
  if (covered < NEARLY_ALL)
    g_ptr_array_add(warnings, g_strdup_printf(/* Translators: %s is a channel, such as "PET". */
                                              _("%s covers only %.0f%% of the first channel."),
                                              title, 100 * covered));
  return oz_warp_image(image, transform, first, cancellable, error);
}
