/* Reading the header of a volume in any format, and masks from it. */
#include "engine/io/oz-io-private.h"

#include "engine/io/oz-data-files.h"
#include "engine/io/oz-format.h"
#include "engine/io/oz-nifti.h"
#include "engine/io/oz-nrrd.h"

gboolean oz_io_is_volume_file(const char *path) {
  g_autofree char *header_path = oz_nifti_find_header(path);
  return oz_format_recognise(header_path != NULL ? header_path : path, NULL) != NULL;
}

static const OzFormat *find_format(const char *path, GError **error) {
  GError *failure = NULL;
  const OzFormat *format = oz_format_recognise(path, &failure);
  if (failure != NULL)
    g_propagate_error(error, failure);
  else if (format == NULL && error != NULL)
    oz_foreign_formats_explain(path, error);
  return format;
}

OzVolumeHeader *oz_io_read_header(const char *path, const char *answers, GError **error) {
  g_autofree char *partner = oz_nifti_find_header(path);
  const char *header_path =
      partner != NULL && g_file_test(path, G_FILE_TEST_EXISTS) ? partner : path;
  const OzFormat *format = find_format(header_path, error);
  g_autoptr(OzVolumeHeader) header =
      format != NULL ? format->read_header(header_path, error) : NULL;
  return header != NULL && oz_nifti_choose_form(header, answers, error) &&
                 oz_data_files_check(&header->layout, header_path, answers, error)
             ? g_steal_pointer(&header)
             : NULL;
}

/* `answers` are for the label converter. */
static GPtrArray *read_masks(const OzVolumeHeader *header, const OzImage *image,
                             const char *answers, const OzIoOptions *options,
                             GCancellable *cancellable, GError **error) {
  g_autoptr(OzLabelConverter) converter = oz_label_converter_new(answers);
  g_autoptr(OzMask) mask = oz_volume_read_mask(header, converter, options, cancellable, error);
  if (mask == NULL)
    return NULL;
  const gboolean thresholded = oz_answers_have(answers, "threshold");
  if (oz_nrrd_has_segments(header->pairs) && !thresholded)
    return oz_nrrd_split_layers(mask, header->pairs, error);
  if (oz_nrrd_has_groups(header->pairs) && !thresholded)
    return oz_nrrd_merge_groups(mask, header, error);
  const guint64 *counts = oz_label_converter_get_counts(converter);
  g_autoptr(GPtrArray) masks = oz_masks_new();
  if (!oz_one_hot_read(masks, mask, counts, header, image, options->answers, error))
    return NULL;
  if (masks->len > 0)
    return g_steal_pointer(&masks);
  if (!thresholded)
    oz_nifti_read_structures(mask, counts, header);
  oz_label_converter_list_unnamed(counts, mask);
  g_ptr_array_add(masks, g_steal_pointer(&mask));
  return g_steal_pointer(&masks);
}

GPtrArray *oz_io_read_volume_masks(const char *path, const OzImage *image,
                                   const OzIoOptions *options, GCancellable *cancellable,
                                   GError **error) {
  g_autoptr(OzVolumeHeader) header = oz_io_read_header(path, options->answers, error);
  if (header == NULL)
    return NULL;
  /* A true label map is read as it is, so that one threshold can serve a command with two files. */
  g_autoptr(GError) refusal = NULL;
  GPtrArray *masks = read_masks(header, image, NULL, options, cancellable, &refusal);
  if (g_error_matches(refusal, OZ_QUESTION, OZ_QUESTION_NOT_LABELS) &&
      oz_label_converter_is_answered(options->answers))
    return read_masks(header, image, options->answers, options, cancellable, error);
  if (masks == NULL)
    g_propagate_error(error, g_steal_pointer(&refusal));
  return masks;
}
