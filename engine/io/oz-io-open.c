/* Opening images and masks: choosing the reader, the layer and the place. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-frame-match.h"
#include "engine/io/oz-label-table.h"

#define MOST_NAMES_IN_A_CHOICE 4

static const OzIoOptions no_options;

static gboolean is_folder(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* Images */

/* The labels as values, with further layers where the first has none. Takes `masks`, or NULL. */
static OzImage *image_of_masks(GPtrArray *masks, GError **error) {
  g_autoptr(GPtrArray) layers = masks;
  if (layers == NULL)
    return NULL;
  const OzMask *first = layers->pdata[0];
  const size_t count = oz_grid_count(&first->grid);
  guint16 *values = oz_try_alloc(count * first->n_frames, sizeof *values, error);
  if (values == NULL)
    return NULL;
  for (guint layer = layers->len; layer-- > 0;) {
    for (int frame = 0; frame < first->n_frames; frame++) {
      const guint16 *labels = ((const OzMask *)layers->pdata[layer])->labels[frame];
      for (size_t i = 0; labels != NULL && i < count; i++)
        if (labels[i] != 0)
          values[frame * count + i] = labels[i];
    }
  }
  OzImage *image = oz_image_new(&first->grid, first->n_frames, OZ_UINT16, values);
  image->oriented = first->oriented;
  g_ptr_array_add(image->warnings, g_strdup(_("This is a mask, without its scan.")));
  oz_image_finish(image);
  return image;
}

static OzImage *read_image(const char *path, const OzIoOptions *options, GCancellable *cancellable,
                           GError **error) {
  if (oz_io_is_dicom(path)) {
    const OzDicomOptions dicom = {.answers = options->answers, .progress = options->progress};
    if (!is_folder(path) && oz_dicom_is_mask(path))
      return image_of_masks(oz_dicom_load_masks(path, &dicom, cancellable, error), error);
    return oz_dicom_load_image(path, &dicom, cancellable, error);
  }
  g_autoptr(GPtrArray) zipped = oz_io_list_zipped_volumes(path);
  if (zipped->len > 0 &&
      (path = oz_io_choose_zipped_volume(path, zipped, options->answers, error)) == NULL)
    return NULL;
  if (is_folder(path)) {
    g_autoptr(GPtrArray) volumes = oz_io_list_volumes(path);
    oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s",
            volumes->len > 0 ? _("This folder holds no DICOM images. Open one of the files in it, "
                                 "or load the folder as the masks of a scan")
                             : _("This folder holds no DICOM images"));
    return NULL;
  }
  g_autoptr(OzVolumeHeader) header = oz_io_read_header(path, options->answers, error);
  if (header != NULL && header->pairs != NULL && header->is_labels)
    return image_of_masks(oz_io_read_volume_masks(path, NULL, options, cancellable, error), error);
  return header != NULL ? oz_volume_read_image(header, options, cancellable, error) : NULL;
}

OzImage *oz_io_open_image(const char *path, const OzIoOptions *options, GCancellable *cancellable,
                          GError **error) {
  OzImage *image = read_image(path, options != NULL ? options : &no_options, cancellable, error);
  if (image == NULL)
    oz_error_name_file(error, path);
  return image;
}

OzImage *oz_io_open_dicom_files(const char *folder, const GPtrArray *files,
                                const OzIoOptions *options, GCancellable *cancellable,
                                GError **error) {
  const OzDicomOptions dicom = {
      .answers = options->answers, .files = files, .progress = options->progress};
  OzImage *image = oz_dicom_load_image(folder, &dicom, cancellable, error);
  if (image == NULL)
    oz_error_name_file(error, folder);
  return image;
}

OzImage *oz_io_load_image(const char *path, GCancellable *cancellable, GError **error) {
  return oz_io_open_image(path, NULL, cancellable, error);
}

/* Masks */

/* A SEG or RTSTRUCT, which exports put among the slices, or else the slices themselves. */
static GPtrArray *read_dicom_masks(const char *path, const OzImage *image, const OzGrid *grid,
                                   const OzIoOptions *options, GCancellable *cancellable,
                                   GError **error) {
  g_autoptr(GError) failure = NULL;
  const OzDicomOptions dicom = {
      .answers = options->answers, .image = image, .grid = grid, .progress = options->progress};
  GPtrArray *masks = oz_dicom_load_masks(path, &dicom, cancellable, &failure);
  if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return oz_io_read_series_mask(path, options, cancellable, error);
  if (masks == NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  return masks;
}

static GPtrArray *read_masks(const char *path, const OzImage *image, const OzGrid *grid,
                             const OzIoOptions *options, GCancellable *cancellable,
                             GError **error) {
  g_autoptr(GPtrArray) volumes = oz_io_list_volumes(path);
  if (volumes->len > 0)
    return oz_io_read_mask_folder(volumes, options, cancellable, error);
  g_autoptr(GPtrArray) zipped = oz_io_list_zipped_volumes(path);
  if (zipped->len > 1 && oz_io_identify_zipped_volumes(zipped) == OZ_CONTENT_MASKS)
    return oz_io_read_mask_folder(zipped, options, cancellable, error);
  if (zipped->len > 0) {
    const char *chosen = oz_io_choose_zipped_volume(path, zipped, options->answers, error);
    return chosen != NULL ? oz_io_read_volume_masks(chosen, image, options, cancellable, error)
                          : NULL;
  }
  if (oz_io_is_dicom(path))
    return read_dicom_masks(path, image, grid, options, cancellable, error);
  if (is_folder(path)) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This folder holds no masks"));
    return NULL;
  }
  GPtrArray *masks = oz_io_read_volume_masks(path, image, options, cancellable, error);
  if (masks != NULL)
    oz_label_table_name_ignore(path, masks->pdata[0]);
  return masks;
}

static char *list_structures(const OzMask *mask) {
  GString *names = g_string_new(NULL);
  for (guint i = 0; i < MIN(mask->structures->len, MOST_NAMES_IN_A_CHOICE); i++) {
    g_autofree char *name = oz_structure_display_name(mask->structures->pdata[i]);
    g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", name);
  }
  if (mask->structures->len > MOST_NAMES_IN_A_CHOICE)
    g_string_append(names, ", …");
  return g_string_free(names, FALSE);
}

static gboolean ask_layer(const GPtrArray *masks, GError **error) {
  oz_ask(error, OZ_QUESTION_LAYER,
         _("Its structures overlap, so it holds %u masks, and one is needed"), masks->len);
  for (guint i = 0; i < masks->len; i++) {
    g_autofree char *number = g_strdup_printf("%u", i + 1),
                    *names = list_structures(masks->pdata[i]);
    /* Translators: the names of structures, such as "Liver, Spleen". */
    g_autofree char *label = g_strdup_printf(_("The mask with %s"), names);
    oz_question_add_choice(error, "layer", number, label);
  }
  return FALSE;
}

/* Leaves only the layer that was answered, if any. The first has the file's warnings. */
static gboolean choose_layer(GPtrArray *masks, const char *answers, gboolean needs_one,
                             GError **error) {
  const double answer = oz_answers_get_number(answers, "layer");
  OzMask *first = masks->pdata[0];
  if (masks->len == 1)
    return TRUE;
  if (isnan(answer) && !needs_one) {
    g_ptr_array_add(
        first->warnings,
        g_strdup_printf(_("Its structures overlap, so they are kept as %u masks."), masks->len));
    return TRUE;
  }
  if (!(answer >= 1 && answer <= masks->len))
    return ask_layer(masks, error);
  OzMask *chosen = oz_mask_ref(masks->pdata[(guint)answer - 1]);
  for (guint i = 0; chosen != first && i < first->warnings->len; i++)
    g_ptr_array_add(chosen->warnings, g_strdup(first->warnings->pdata[i]));
  g_ptr_array_set_size(masks, 0);
  g_ptr_array_add(masks, chosen);
  return TRUE;
}

static GPtrArray *open_masks(const char *path, const OzImage *image, const OzGrid *grid,
                             gboolean needs_one, const OzIoOptions *options,
                             GCancellable *cancellable, GError **error) {
  options = options != NULL ? options : &no_options;
  g_autoptr(GPtrArray) masks = read_masks(path, image, grid, options, cancellable, error);
  if (masks != NULL && choose_layer(masks, options->answers, needs_one, error) &&
      (image == NULL || oz_place_on_image(masks, image, options->answers, error)))
    return g_steal_pointer(&masks);
  oz_error_name_file(error, path);
  return NULL;
}

static OzMask *open_mask(const char *path, const OzImage *image, const OzGrid *grid,
                         const OzIoOptions *options, GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) masks = open_masks(path, image, grid, TRUE, options, cancellable, error);
  return masks != NULL ? oz_mask_ref(masks->pdata[0]) : NULL;
}

GPtrArray *oz_io_open_masks(const char *path, const OzImage *image, const OzIoOptions *options,
                            GCancellable *cancellable, GError **error) {
  return open_masks(path, image, NULL, FALSE, options, cancellable, error);
}

OzMask *oz_io_open_mask(const char *path, const OzImage *image, const OzIoOptions *options,
                        GCancellable *cancellable, GError **error) {
  return open_mask(path, image, NULL, options, cancellable, error);
}

OzMask *oz_io_open_mask_files(const char *folder, const GPtrArray *files, const OzImage *image,
                              const OzIoOptions *options, GCancellable *cancellable,
                              GError **error) {
  g_autoptr(GPtrArray) masks = oz_io_read_mask_folder(files, options, cancellable, error);
  if (masks != NULL && choose_layer(masks, options->answers, TRUE, error) &&
      oz_place_on_image(masks, image, options->answers, error))
    return oz_mask_ref(masks->pdata[0]);
  oz_error_name_file(error, folder);
  return NULL;
}

OzMask *oz_io_load_mask(const char *path, GCancellable *cancellable, GError **error) {
  return open_mask(path, NULL, NULL, NULL, cancellable, error);
}

/* A mask and its truth */

static gboolean open_both(const char *const paths[2], const OzImage *image,
                          const OzIoOptions options[2], OzMask *masks[2], GCancellable *cancellable,
                          GError **error) {
  GError *failures[2] = {NULL, NULL};
  const gboolean dicom[2] = {oz_io_is_dicom(paths[0]), oz_io_is_dicom(paths[1])};
  if (dicom[0] || dicom[1]) {
    /* Contours are drawn on the other's grid, so that one comes first. */
    const int first = dicom[0] && !dicom[1], second = !first;
    masks[first] = open_mask(paths[first], image, NULL, &options[first], cancellable, error);
    if (masks[first] == NULL)
      return FALSE;
    masks[second] = open_mask(paths[second], image, dicom[first] ? NULL : &masks[first]->grid,
                              &options[second], cancellable, error);
    return masks[second] != NULL;
  }
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2; i++)
    masks[i] = open_mask(paths[i], image, NULL, &(OzIoOptions){.answers = options[i].answers},
                         cancellable, &failures[i]);
  if (failures[0] != NULL)
    g_clear_error(&failures[1]);
  for (int i = 0; i < 2; i++)
    if (failures[i] != NULL)
      g_propagate_error(error, failures[i]);
  return masks[0] != NULL && masks[1] != NULL;
}

static gboolean relate_pair(const char *const paths[2], const OzIoOptions options[2],
                            OzMask *masks[2], GError **error) {
  const int fewer = masks[1]->n_frames < masks[0]->n_frames;
  if (!oz_answers_have(options[fewer].answers, "frame"))
    oz_frame_match_pair_drawn(masks[fewer], masks[!fewer]);
  if (!oz_place_together(masks[0], masks[1], options[0].answers, error))
    oz_error_name_file(error, paths[0]);
  else if (!oz_frame_match(masks[fewer], masks[!fewer]->n_frames, options[fewer].answers, error))
    oz_error_name_file(error, paths[fewer]);
  else
    return TRUE;
  return FALSE;
}

gboolean oz_io_open_pair(const char *const paths[2], const OzImage *image,
                         const OzIoOptions options[2], OzMask *masks[2], GCancellable *cancellable,
                         GError **error) {
  const OzIoOptions none[2] = {0};
  options = options != NULL ? options : none;
  masks[0] = masks[1] = NULL;
  if (open_both(paths, image, options, masks, cancellable, error) &&
      (image != NULL || relate_pair(paths, options, masks, error)))
    return TRUE;
  g_clear_pointer(&masks[0], oz_mask_unref);
  g_clear_pointer(&masks[1], oz_mask_unref);
  return FALSE;
}
