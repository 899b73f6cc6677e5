/* Answers to the DICOM reader's options, and its questions to ours. */
#include "engine/io/oz-io-dicom.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dicom.h"
#include "engine/io/oz-io-private.h"
#include "engine/io/oz-reader.h"

/* How many of a folder's entries are looked at for the sake of a message. */
#define MOST_ENTRIES 200

/* Takes `failure` and `choices`. */
static void pass_on(GError *failure, GPtrArray *choices, GError **error) {
  g_autoptr(GPtrArray) series = choices;
  if (failure->domain != OZ_DICOM_QUESTION) {
    g_propagate_error(error, failure);
    return;
  }
  switch ((OzDicomQuestion)failure->code) {
  case OZ_DICOM_WHICH_SERIES:
    oz_ask(error, OZ_QUESTION_SERIES, "%s", failure->message);
    oz_question_add_blank(error, "series", _("NUMBER"), _("Open one of them"));
    oz_question_set_series(error, series);
    break;
  case OZ_DICOM_OTHER_REFERENCE:
    oz_ask(error, OZ_QUESTION_UNRELATED, "%s", failure->message);
    oz_question_add_choice(error, "trust-position", NULL, _("Place it where its header says"));
    break;
  case OZ_DICOM_NEEDS_IMAGE:
    oz_ask(error, OZ_QUESTION_NEEDS_IMAGE, "%s", failure->message);
    oz_question_add_blank(error, "image", _("IMAGE"), _("Name the scan that it belongs to"));
    break;
  case OZ_DICOM_FRACTIONAL:
    oz_ask(error, OZ_QUESTION_NOT_LABELS, "%s", failure->message);
    oz_question_add_choice(error, "threshold", "0.5", _("Take the voxels from one half up"));
    break;
  }
  g_error_free(failure);
}

static OzImage *read_image(const char *path, const GPtrArray *files, const OzIoOptions *options,
                           GCancellable *cancellable, GError **error) {
  g_autofree char *series = oz_answers_get(options->answers, "series");
  GPtrArray *choices = NULL;
  const OzDicomOptions dicom = {
      .files = files, .series = series, .choices = &choices, .progress = options->progress};
  GError *failure = NULL;
  OzImage *image = oz_dicom_load_image(path, &dicom, cancellable, &failure);
  if (image == NULL)
    pass_on(failure, choices, error);
  return image;
}

OzImage *oz_io_read_dicom_image(const char *path, const OzIoOptions *options,
                                GCancellable *cancellable, GError **error) {
  return read_image(path, NULL, options, cancellable, error);
}

OzImage *oz_io_open_dicom_files(const char *folder, const GPtrArray *files,
                                const OzIoOptions *options, GCancellable *cancellable,
                                GError **error) {
  OzImage *image = read_image(folder, files, options, cancellable, error);
  if (image == NULL)
    oz_error_name_file(error, folder);
  return image;
}

GPtrArray *oz_io_read_dicom_masks(const char *path, const OzImage *image, const OzGrid *grid,
                                  const OzIoOptions *options, GCancellable *cancellable,
                                  GError **error) {
  const double threshold = oz_answers_get_number(options->answers, "threshold");
  const OzDicomOptions dicom = {
      .image = image,
      .grid = grid,
      .ignore_frame_of_reference = oz_answers_have(options->answers, "trust-position"),
      .threshold = isnan(threshold) ? 0 : threshold,
      .progress = options->progress,
  };
  GError *failure = NULL;
  GPtrArray *masks = oz_dicom_load_masks(path, &dicom, cancellable, &failure);
  if (masks == NULL)
    pass_on(failure, NULL, error);
  return masks;
}

static gboolean is_gzipped_dicom(const char *path) {
  const size_t preamble = 128;
  g_autoptr(GBytes) plain = oz_read_start(path, 2, OZ_COMPRESSION_NONE, NULL);
  if (plain == NULL || !g_str_equal(g_bytes_get_data(plain, NULL), "\x1f\x8b"))
    return FALSE;
  g_autoptr(GBytes) start = oz_read_start(path, preamble + 4, OZ_COMPRESSION_MAYBE_GZIP, NULL);
  return start != NULL && g_bytes_get_size(start) > preamble &&
         g_str_equal((const char *)g_bytes_get_data(start, NULL) + preamble, "DICM");
}

static gboolean has_gzipped_dicom(const char *path, int *entries_left) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  if (folder == NULL)
    return is_gzipped_dicom(path);
  for (const char *name; --*entries_left > 0 && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *entry = g_build_filename(path, name, NULL);
    if (has_gzipped_dicom(entry, entries_left))
      return TRUE;
  }
  return FALSE;
}

gboolean oz_io_check_not_gzipped_dicom(const char *path, GError **error) {
  int entries_left = MOST_ENTRIES;
  return !has_gzipped_dicom(path, &entries_left) ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This is DICOM inside gzip; unpack the files with gunzip, and open them again"));
}
