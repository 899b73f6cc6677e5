/* A SEG or RTSTRUCT as masks. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-grid-fit.h"
#include "engine/dicom/oz-segment-set.h"
#include "engine/dicom/oz-series-index.h"
#include "engine/os/oz-unpacker.h"

static gboolean is_mask(const OzDicomFile *file) {
  return oz_dicom_file_is_seg(file) || oz_dicom_file_is_rtstruct(file);
}

static GPtrArray *read_files(OzDecoderPool *decoders, const char *path, GCancellable *cancellable,
                             GError **error) {
  if (!oz_dicom_is_folder(path))
    return oz_dicom_read_file(decoders, path, error);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (!oz_dicom_find_files(path, OZ_ANY_DEPTH, G_MAXUINT, paths, cancellable, error))
    return NULL;
  return oz_dicom_read_files(decoders, paths, 0.3, error);
}

static const OzDicomFile *only_mask(const GPtrArray *files, const char *path, GError **error) {
  const OzDicomFile *found = NULL;
  g_auto(OzWarningList) names = {0};
  for (guint i = 0; i < files->len; i++) {
    if (is_mask(files->pdata[i])) {
      g_autofree char *name = oz_dicom_file_name(found = files->pdata[i], path);
      oz_warning_list_add(&names, _("“%s”"), name);
    }
  }
  if (names.count == 0)
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                        _("This is DICOM, but no SEG or RTSTRUCT"));
  else if (names.count > 1)
    oz_fail(error, OZ_ERROR_AMBIGUOUS, _("This folder holds several DICOM masks; open one of: %s"),
            oz_warning_list_text(&names));
  return names.count == 1 ? found : NULL;
}

/* An RTSTRUCT names one for each structure: the image's if any has it, else the first's. */
static const char *find_frame_of_reference(const OzDicomFile *file, const OzImage *image) {
  const char *found = "";
  OzDataset rois = oz_dataset_items(file->dataset, OZ_TAG_ROIS);
  for (OzDataset roi; oz_dataset_next(&rois, &roi);) {
    const char *uid = oz_dataset_text(roi, OZ_TAG_ROI_FRAME_OF_REFERENCE);
    if (*found == '\0' || (image != NULL && g_strcmp0(uid, image->frame_of_reference) == 0))
      found = uid;
  }
  return *found != '\0' ? found : oz_dataset_text(file->dataset, OZ_TAG_FRAME_OF_REFERENCE);
}

gboolean oz_dicom_ask_for_image(GError **error, const char *cause) {
  oz_ask(error, OZ_QUESTION_NEEDS_IMAGE, "%s", cause);
  oz_question_add_blank(error, "image", _("IMAGE"), _("Name the scan that it belongs to"));
  return FALSE;
}

static gboolean check_belonging(const OzDicomFile *file, const char *frame_of_reference,
                                const OzDicomOptions *options, GError **error) {
  const OzImage *image = options->image;
  if (image == NULL || oz_answers_have(options->answers, "trust-position"))
    return TRUE;
  const char *patient = oz_dataset_text(file->dataset, OZ_TAG_PATIENT_ID), *cause = NULL;
  gboolean both_say = *frame_of_reference != '\0' && image->frame_of_reference != NULL;
  if (both_say && !g_str_equal(frame_of_reference, image->frame_of_reference))
    cause = _("This mask was made in another frame of reference than the image’s, and may be "
              "another patient’s");
  else if (!both_say && *patient != '\0' && image->patient_id != NULL &&
           !g_str_equal(patient, image->patient_id))
    cause = _("This mask has another patient ID than the image, and may be another patient’s");
  if (cause == NULL)
    return TRUE;
  oz_ask(error, OZ_QUESTION_UNRELATED, "%s", cause);
  oz_question_add_choice(error, "trust-position", NULL, _("Place it where its header says"));
  return FALSE;
}

/* The one volume that has this UID, or NULL. */
static const OzStack *only_volume(const OzSeriesIndex *series_index, OzDicomTag tag,
                                  const char *uid) {
  const OzStack *found = NULL;
  for (guint i = 0; *uid != '\0' && i < series_index->stacks->len; i++) {
    const OzStack *stack = series_index->stacks->pdata[i];
    OzDataset dataset = stack->first->file->dataset;
    if (stack->places->len == 1 || oz_dataset_has_value(dataset, OZ_TAG_MODALITY, "RTDOSE") ||
        !g_str_equal(oz_dataset_text(dataset, tag), uid))
      continue;
    if (found != NULL)
      return NULL;
    found = stack;
  }
  return found;
}

static gboolean find_grid_in(OzDecoderPool *decoders, const char *folder,
                             const OzDicomFile *rtstruct, const char *frame_of_reference,
                             OzGrid *grid, GCancellable *cancellable) {
  g_autoptr(OzSeriesIndex) series_index =
      oz_series_index_read(decoders, folder, 1, cancellable, NULL);
  if (series_index == NULL)
    return FALSE;
  g_auto(OzReferences) references = oz_references_read(rtstruct);
  const OzStack *stack = only_volume(series_index, OZ_TAG_SERIES_UID, references.series_uid);
  if (stack == NULL)
    stack = only_volume(series_index, OZ_TAG_FRAME_OF_REFERENCE, frame_of_reference);
  g_auto(OzGridFit) fit = {0};
  if (stack == NULL || !oz_grid_fit(&fit, stack, NULL, NULL))
    return FALSE;
  *grid = fit.grid;
  return TRUE;
}

/* Exports put an RTSTRUCT among its slices, or in a folder beside theirs. */
static gboolean find_grid(OzDecoderPool *decoders, const OzDicomFile *file,
                          const char *frame_of_reference, OzGrid *grid, GCancellable *cancellable,
                          GError **error) {
  g_autofree char *zip = oz_unpacker_find_zip(file->path);
  g_autofree char *path = g_canonicalize_filename(zip != NULL ? zip : file->path, NULL);
  g_autofree char *folder = zip != NULL ? g_strdup(path) : g_path_get_dirname(path);
  g_autofree char *parent = g_path_get_dirname(folder);
  if (find_grid_in(decoders, folder, file, frame_of_reference, grid, cancellable) ||
      find_grid_in(decoders, parent, file, frame_of_reference, grid, cancellable))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  return oz_dicom_ask_for_image(
      error, _("An RTSTRUCT holds contours, and needs its image to turn them into voxels"));
}

static gboolean draw(OzSegmentSet *set, OzDecoderPool *decoders, const OzDicomFile *file,
                     const char *frame_of_reference, const OzDicomOptions *options,
                     GCancellable *cancellable, GError **error) {
  const OzGrid *reference = options->image != NULL ? &options->image->grid : options->grid;
  if (oz_dicom_file_is_seg(file))
    return oz_segment_set_read_seg(set, decoders, file, reference, options, error);
  OzGrid found;
  if (reference == NULL &&
      !find_grid(decoders, file, frame_of_reference, &found, cancellable, error))
    return FALSE;
  return oz_segment_set_read_rtstruct(set, file, frame_of_reference,
                                      reference != NULL ? reference : &found, options->image,
                                      cancellable, error);
}

GPtrArray *oz_dicom_load_masks(const char *path, const OzDicomOptions *options,
                               GCancellable *cancellable, GError **error) {
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(options, cancellable, error);
  g_autoptr(GPtrArray) files =
      decoders != NULL ? read_files(decoders, path, cancellable, error) : NULL;
  const OzDicomFile *file = files != NULL ? only_mask(files, path, error) : NULL;
  if (file == NULL)
    return NULL;
  const char *frame_of_reference = find_frame_of_reference(file, options->image);
  g_auto(OzSegmentSet) set;
  oz_segment_set_init(&set);
  if (!check_belonging(file, frame_of_reference, options, error) ||
      !draw(&set, decoders, file, frame_of_reference, options, cancellable, error))
    return NULL;
  GPtrArray *masks = oz_segment_set_to_masks(&set, cancellable, error);
  for (guint i = 0; masks != NULL && *frame_of_reference != '\0' && i < masks->len; i++)
    ((OzMask *)masks->pdata[i])->frame_of_reference = g_strdup(frame_of_reference);
  return masks;
}
