/* A mask that was saved as a series of ordinary DICOM slices. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>

#include "engine/dicom/oz-dicom.h"

static OzMask *label_image(const OzImage *image, const char *answers, GError **error) {
  g_autoptr(OzLabelConverter) converter = oz_label_converter_new(answers);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  for (int frame = 0; frame < image->n_frames; frame++) {
    const OzVoxels voxels = oz_image_frame(image, frame);
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL)
      return NULL;
    if (!oz_label_converter_convert(converter, &voxels, oz_grid_count(&image->grid), labels))
      break;
  }
  if (!oz_label_converter_check(converter, FALSE, error))
    return NULL;
  oz_label_converter_list_unnamed(oz_label_converter_get_counts(converter), mask);
  g_free(mask->frame_of_reference);
  mask->frame_of_reference = g_strdup(image->frame_of_reference);
  /* Empty slices between structures are no gap in the scan. */
  oz_caveats_clear(&mask->caveats);
  oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_SCAN, &mask->grid);
  /* A mask's warnings are printed in reports, and so may name nobody. */
  if (image->n_identifying_warnings > 0)
    g_ptr_array_add(mask->warnings, g_strdup(_("Some of the files in its folder were set aside. "
                                               "Open the folder as an image to see which.")));
  for (guint i = image->n_identifying_warnings; i < image->warnings->len; i++)
    g_ptr_array_add(mask->warnings, g_strdup(image->warnings->pdata[i]));
  return g_steal_pointer(&mask);
}

static OzMask *take_labels(const OzImage *image, const char *answers, GError **error) {
  /* Blending slices makes values between the labels, which can be whole numbers too. */
  if (image->dicom->resampled && !oz_answers_have(answers, "threshold")) {
    oz_ask(error, OZ_QUESTION_NOT_LABELS,
           _("This is not a label map: it is a series of uneven slices, whose values were "
             "interpolated"));
    oz_question_add_blank(error, "threshold", _("VALUE"),
                          _("Make one structure of the voxels from a value up"));
    return NULL;
  }
  if (image->dicom->resampled || !oz_label_converter_is_answered(answers))
    return label_image(image, answers, error);
  OzMask *as_stored = label_image(image, NULL, NULL);
  return as_stored != NULL ? as_stored : label_image(image, answers, error);
}

GPtrArray *oz_io_read_series_mask(const char *path, const OzIoOptions *options,
                                  GCancellable *cancellable, GError **error) {
  /* The "series" answer is the scan's, unless this path has several too. */
  const OzDicomOptions unanswered = {.progress = options->progress};
  const OzDicomOptions answered = {.answers = options->answers, .progress = options->progress};
  g_autoptr(GError) failure = NULL;
  g_autoptr(OzImage) image = oz_dicom_load_image(path, &unanswered, cancellable, &failure);
  if (g_error_matches(failure, OZ_QUESTION, OZ_QUESTION_SERIES))
    image = oz_dicom_load_image(path, &answered, cancellable, error);
  else if (image == NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  OzMask *mask = image != NULL ? take_labels(image, options->answers, error) : NULL;
  if (mask == NULL)
    return NULL;
  GPtrArray *masks = oz_masks_new();
  g_ptr_array_add(masks, mask);
  return masks;
}
