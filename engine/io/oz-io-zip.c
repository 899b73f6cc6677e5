/* Volumes in a ZIP file. One with DICOM files is read by engine/dicom, as a folder is. */
#include "engine/io/oz-io-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-format.h"
#include "engine/os/oz-unpacker.h"
#include "engine/os/oz-zip.h"

#define MOST_CHOICES 200

static gboolean has_suffix(const char *path, const char *suffix) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  return g_str_has_suffix(lower, suffix);
}

GPtrArray *oz_io_list_zipped_volumes(const char *path) {
  GPtrArray *volumes = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(OzUnpacker) unpacker = oz_unpacker_new();
  g_autoptr(GPtrArray) paths = oz_zip_is_zip(path) ? oz_unpacker_list(unpacker, path, NULL) : NULL;
  for (guint i = 0; paths != NULL && i < paths->len; i++) {
    const OzFormat *format = oz_format_for_name(paths->pdata[i], OZ_SUFFIX_READ);
    if (format != NULL && format->kind == OZ_FORMAT_VOLUME && !has_suffix(paths->pdata[i], ".img"))
      g_ptr_array_add(volumes, g_strdup(paths->pdata[i]));
  }
  return volumes;
}

OzContent oz_io_identify_zipped_volumes(const GPtrArray *volumes) {
  if (volumes->len == 1)
    return oz_io_identify(volumes->pdata[0]);
  for (guint i = 0; i < MIN(volumes->len, MOST_CHOICES); i++)
    if (!oz_io_stores_bytes(volumes->pdata[i]) &&
        oz_io_identify(volumes->pdata[i]) == OZ_CONTENT_VOLUME)
      return OZ_CONTENT_VOLUME;
  return OZ_CONTENT_MASKS;
}

/* A file's name can name a patient, so it stands where the study's description would. */
static OzDicomSeries *describe_volume(const char *path, const char *name, int number) {
  g_autoptr(OzVolumeHeader) header = oz_io_read_header(path, "trust-data-path", NULL);
  OzDicomSeries *series = g_new(OzDicomSeries, 1);
  *series = (OzDicomSeries){
      .id = g_strdup_printf("%d", number),
      .number = g_strdup_printf("%d", number),
      .modality = g_strdup(""),
      .description = g_strdup(oz_format_for_name(path, OZ_SUFFIX_READ)->name),
      .date = g_strdup(""),
      .patient = 1,
      .study = number,
      .n_frames = header != NULL ? header->n_frames : 1,
      .study_description = g_strdup(name),
      .patient_name = g_strdup(""),
      .patient_id = g_strdup(""),
  };
  if (header != NULL)
    memcpy(series->size, header->grid.size, sizeof series->size);
  return series;
}

const char *oz_io_choose_zipped_volume(const char *path, const GPtrArray *volumes,
                                       const char *answers, GError **error) {
  const double answer = volumes->len == 1 ? 1 : oz_answers_get_number(answers, "series");
  if (answer >= 1 && answer <= volumes->len && answer == floor(answer))
    return volumes->pdata[(guint)answer - 1];
  if (volumes->len > MOST_CHOICES) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("This ZIP file holds %u volumes; unpack it and open its folder"), volumes->len);
    return NULL;
  }
  oz_ask(error, OZ_QUESTION_SERIES, _("This ZIP file holds %u volumes, and one is needed"),
         volumes->len);
  g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)oz_dicom_series_free);
  for (guint i = 0; i < volumes->len; i++) {
    const char *name = (char *)volumes->pdata[i] + strlen(path) + 1;
    OzDicomSeries *series = describe_volume(volumes->pdata[i], name, (int)i + 1);
    g_ptr_array_add(list, series);
    oz_question_add_choice(error, "series", series->id, name);
  }
  oz_question_set_series(error, list);
  return NULL;
}

void oz_io_explain_zip(const char *path, GError **error) {
  g_autoptr(OzUnpacker) unpacker = oz_unpacker_new();
  g_autoptr(GPtrArray) paths = oz_unpacker_list(unpacker, path, error);
  if (paths == NULL)
    return;
  const char *message = _("This ZIP file holds no DICOM, NIfTI, NRRD or MetaImage files");
  for (guint i = 0; i < paths->len; i++) {
    if (has_suffix(paths->pdata[i], ".zip"))
      message = _("This ZIP file holds other ZIP files; unpack it and open one of them");
    else if (has_suffix(paths->pdata[i], ".npy"))
      message = _("This is an archive of NumPy arrays, which have no geometry; save one as NIfTI");
  }
  oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s", message);
}
