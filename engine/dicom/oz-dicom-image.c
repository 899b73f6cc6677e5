/* A DICOM series as an image. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-series-index.h"
#include "engine/dicom/oz-suv.h"
#include "engine/dicom/oz-voxels.h"

static gboolean check_scalar(const OzDicomPlane *plane, GError **error) {
  OzDataset dataset = plane->file->dataset;
  if (oz_dataset_int(dataset, OZ_TAG_SAMPLES, 1) != 1 ||
      oz_dataset_has_value(dataset, OZ_TAG_PHOTOMETRIC, "PALETTE COLOR"))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This is a colour picture, not a scalar volume"));
  if (oz_dataset_has_value(dataset, OZ_TAG_IMAGE_TYPE, "MOSAIC"))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("This is a Siemens mosaic, with many slices tiled in each picture; convert it "
                     "to NIfTI, as with dcm2niix"));
  return TRUE;
}

static char *text_or_null(const OzDicomPlane *plane, OzDicomTag tag) {
  const char *text = oz_dicom_plane_text(plane, tag);
  return *text != '\0' ? g_strdup(text) : NULL;
}

/* An archive can hold only some slices of a series lossily, and one is enough to tell of. */
static void repeat_compression(GByteArray *attributes, const OzDicomPlane **table, guint count) {
  static const OzDicomTag tags[] = {OZ_TAG_LOSSY, OZ_TAG_LOSSY_RATIO, OZ_TAG_LOSSY_METHOD};
  for (guint i = 0; i < count; i++) {
    if (table[i] == NULL || !oz_dataset_has_value(table[i]->file->dataset, OZ_TAG_LOSSY, "01"))
      continue;
    for (size_t j = 0; j < G_N_ELEMENTS(tags); j++)
      oz_dataset_put(attributes, tags[j], oz_dataset_text(table[i]->file->dataset, tags[j]));
    return;
  }
}

static OzDicomSource *describe_source(const OzStack *stack, const OzDicomPlane **table,
                                      OzGridFit *fit) {
  static const OzDicomTag repeated[] = {
      OZ_TAG_STUDY_DATE,          OZ_TAG_STUDY_TIME,
      OZ_TAG_ACCESSION_NUMBER,    OZ_TAG_STUDY_DESCRIPTION,
      OZ_TAG_REFERRING_PHYSICIAN, OZ_TAG_PATIENT_NAME,
      OZ_TAG_PATIENT_ID,          OZ_TAG_ISSUER_OF_PATIENT_ID,
      OZ_TAG_PATIENT_BIRTH_DATE,  OZ_TAG_PATIENT_SEX,
      OZ_TAG_STUDY_UID,           OZ_TAG_STUDY_ID,
      OZ_TAG_POSITION_REFERENCE,  OZ_TAG_SLICE_THICKNESS,
  };
  GByteArray *attributes = g_byte_array_new();
  for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++)
    oz_dataset_put(attributes, repeated[i], oz_dicom_plane_text(stack->first, repeated[i]));
  repeat_compression(attributes, table, stack->places->len * stack->n_frames);
  if (g_str_equal(oz_dicom_plane_text(stack->first, OZ_TAG_MODALITY), "PT"))
    oz_suv_keep_attributes(attributes, table, stack->places->len * stack->n_frames);
  OzDicomSource *source = g_new(OzDicomSource, 1);
  *source = (OzDicomSource){.slices = g_array_new(FALSE, FALSE, sizeof(OzSourceSlice)),
                            .resampled = fit->resampled,
                            .blank = g_steal_pointer(&fit->blank),
                            .attributes = g_byte_array_free_to_bytes(attributes),
                            .texts = g_string_chunk_new(4096)};
  for (guint i = 0; i < stack->places->len * stack->n_frames; i++) {
    const OzDicomPlane *plane = table[i];
    if (plane == NULL)
      continue;
    OzSourceSlice slice = {
        g_string_chunk_insert_const(source->texts, oz_dicom_plane_text(plane, OZ_TAG_SERIES_UID)),
        g_string_chunk_insert_const(source->texts, oz_dicom_file_class(plane->file)),
        g_string_chunk_insert_const(source->texts, oz_dicom_file_instance(plane->file)),
        .frame_number = plane->format.n_frames > 1 || plane->groups.size > 0 ? plane->frame + 1 : 0,
        .frame = (int)(i / stack->places->len),
        .instance_number = g_string_chunk_insert_const(
            source->texts, oz_dicom_plane_text(plane, OZ_TAG_INSTANCE_NUMBER)),
        .position = {plane->origin.x, plane->origin.y, plane->origin.z}};
    memcpy(slice.voxel, fit->voxel[i % stack->places->len], sizeof slice.voxel);
    g_array_append_val(source->slices, slice);
  }
  return source;
}

static void describe(OzImage *image, const OzStack *stack) {
  const OzDicomPlane *first = stack->first;
  image->oriented = first->placed;
  image->modality = text_or_null(first, OZ_TAG_MODALITY);
  image->series_description = text_or_null(first, OZ_TAG_SERIES_DESCRIPTION);
  image->frame_of_reference = text_or_null(first, OZ_TAG_FRAME_OF_REFERENCE);
  image->frame_times = oz_stack_frame_times(stack);
  image->patient_name = oz_dicom_format_name(oz_dicom_plane_text(first, OZ_TAG_PATIENT_NAME));
  image->patient_id = text_or_null(first, OZ_TAG_PATIENT_ID);
  image->date = oz_dicom_format_date(oz_dicom_plane_text(first, OZ_TAG_STUDY_DATE));
  if (!first->placed)
    oz_warn(image->warnings,
            _("The header gives no position or orientation, so left and right are unknown"));
  if (!first->scaled)
    oz_warn(image->warnings, _("The header gives no pixel spacing; 1 mm is assumed"));
}

OzImage *oz_dicom_load_image(const char *path, const OzDicomOptions *options,
                             GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(options, cancellable, error);
  if (decoders == NULL)
    return NULL;
  g_autoptr(OzSeriesIndex) series_index =
      options->files != NULL
          ? oz_series_index_read_files(decoders, path, options->files, error)
          : oz_series_index_read(decoders, path, OZ_ANY_DEPTH, cancellable, error);
  const OzStack *stack =
      series_index != NULL ? oz_series_index_choose(series_index, options, warnings, error) : NULL;
  const guint n_identifying = warnings->len;
  g_auto(OzGridFit) fit = {0};
  if (stack == NULL || !check_scalar(stack->first, error) ||
      !oz_grid_fit(&fit, stack, warnings, error))
    return NULL;
  g_autofree const OzDicomPlane **table = oz_stack_tabulate(stack, warnings, error);
  OzImage *image = table != NULL ? oz_voxels_load(decoders, stack, table, &fit, series_index->path,
                                                  warnings, cancellable, error)
                                 : NULL;
  if (image == NULL)
    return NULL;
  g_ptr_array_extend_and_steal(image->warnings, g_steal_pointer(&warnings));
  image->n_identifying_warnings = n_identifying;
  describe(image, stack);
  image->dicom = describe_source(stack, table, &fit);
  return image;
}
